"""The queue of work, which lives in Postgres. A Celery message only tells a worker to take the next job.

So a message that comes twice finds nothing to claim, and one that is lost is made up for by `tasks.recover`.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from webapp.celery import app
from webapp.incidents.changes import changing
from webapp.incidents.models import File, Job, Run

LEASE = timedelta(seconds=settings.LEASE_S)
HEARTBEAT_S = settings.LEASE_S / 6
MOST_WORKERS_PER_FILE = 32
QUEUES = {Job.Kind.INVESTIGATE: "agent", Job.Kind.CALL: "agent", Job.Kind.TRANSCODE: "proxy"}


class LeaseLost(Exception):
    """The job was cancelled, or has gone to another worker."""


def enqueue(kind: Job.Kind, subject: File | Run, parts: Iterable[int] = (0,)) -> None:
    queue = QUEUES.get(kind, "ingest")
    file, run = (subject, None) if isinstance(subject, File) else (None, subject)
    jobs = Job.objects.bulk_create(
        Job(kind=kind, queue=queue, case_id=subject.case_id, file=file, run=run, part=part) for part in parts
    )
    transaction.on_commit(lambda: wake(queue, len(jobs)), robust=True)


def enqueue_for(kind: str, subject: object, queue: str, case_id: UUID | None = None) -> None:
    """Another app's job. Deleting its row cancels it."""
    Job.objects.create(kind=kind, subject=str(subject), queue=queue, case_id=case_id)
    transaction.on_commit(lambda: wake(queue), robust=True)


def wake(queue: str, workers: int = 1) -> None:
    for _ in range(min(workers, MOST_WORKERS_PER_FILE)):
        app.send_task("webapp.incidents.tasks.work", [queue], queue=queue, ignore_result=True)


def unclaimed() -> QuerySet[Job]:
    return Job.objects.filter(Q(leased_until=None) | Q(leased_until__lt=Now()))


@transaction.atomic
def claim(queue: str) -> Job | None:
    job = unclaimed().filter(queue=queue).order_by("part", "id").select_for_update(skip_locked=True).first()
    if job:
        job.attempts += 1
        Job.objects.filter(pk=job.pk).update(attempts=job.attempts, leased_until=Now() + LEASE)
    return job


def renew(job: Job) -> bool:
    return Job.objects.filter(pk=job.pk, attempts=job.attempts).update(leased_until=Now() + LEASE) == 1


def release_connection() -> None:
    """Call before anything slow. The pool is smaller than a large machine's count of threads."""
    connection.close()


def file_of(job: Job) -> File:
    file = File.objects.get(jobs=job)
    release_connection()
    return file


@contextmanager
def heartbeat(job: Job) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_S):
            with suppress(DatabaseError):
                renew(job)
            release_connection()

    thread = threading.Thread(target=beat, name=f"heartbeat-{job.pk}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


@contextmanager
def committing(job: Job) -> Iterator[None]:
    """A change that happens only if this worker still holds the lease."""
    with changing(job.case_id) if job.case_id else transaction.atomic():
        if not renew(job):
            raise LeaseLost
        yield
    release_connection()


@contextmanager
def finishing(job: Job) -> Iterator[None]:
    """The job's last change."""
    with committing(job):
        Job.objects.filter(pk=job.pk).delete()
        yield
