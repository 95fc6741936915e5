"""The queue of work, which lives in Postgres. A Celery message only tells a worker to take the next job.

So a message that comes twice finds nothing to claim, and one that is lost is made up for by the workers' own watch.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from kombu.exceptions import OperationalError as BrokerError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from tool_runtime import pulse
from webapp.celery import app
from webapp.incidents import turns
from webapp.incidents.changes import changing
from webapp.incidents.models import Case, File, Job, Run

LEASE = timedelta(seconds=settings.LEASE_S)
HEARTBEAT_S = settings.LEASE_S / 6
QUEUES = {Job.Kind.INVESTIGATE: "agent", Job.Kind.CALL: "agent", Job.Kind.TRANSCODE: "proxy"}
NEEDED_BY_RUNS = (Job.Kind.OPEN, Job.Kind.INDEX, Job.Kind.FINISH)
THIS_PROCESS = uuid4().hex

_broker = Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1))


class LeaseLost(Exception):
    """The job was cancelled, or has gone to another worker."""


def enqueue(kind: Job.Kind, subject: File | Run, parts: Iterable[int] = (0,)) -> None:
    queue = QUEUES.get(kind, "ingest")
    if isinstance(subject, File):
        is_awaited = kind in NEEDED_BY_RUNS and subject.runs.filter(state=Run.State.WAITING).exists()
        about = {"file": subject, "asker": subject.uploaded_by_id, "bulk": not is_awaited}
    else:
        about = {"run": subject, "asker": subject.asked_by_id}
    if Case.objects.filter(pk=subject.case_id, excerpts__isnull=False).exists():
        about["asker"] = 0  # an alert does not wait behind its owner's other questions
    Job.objects.bulk_create(Job(kind=kind, queue=queue, case_id=subject.case_id, part=part, **about) for part in parts)
    _wake_on_commit(queue)


def enqueue_for(kind: str, subject: object, queue: str, case_id: UUID | None = None, asker: int | None = None) -> None:
    """Another app's job, which takes the turn of the user with the key `asker`. Deleting its row cancels it."""
    Job.objects.create(kind=kind, subject=str(subject), queue=queue, case_id=case_id, asker=asker or 0)
    _wake_on_commit(queue)


def reorder(case_id: UUID) -> None:
    """Put the files that the case's questions now wait for ahead of bulk ingest, and the rest back in it."""
    ingest = Job.objects.filter(case=case_id, kind__in=NEEDED_BY_RUNS)
    awaited = Q(file__in=File.objects.filter(case=case_id, runs__state=Run.State.WAITING))
    if ingest.filter(awaited, bulk=True).update(bulk=False) + ingest.filter(~awaited, bulk=False).update(bulk=True):
        _wake_on_commit("ingest")  # a claim passes over rows that are being changed


def _wake_on_commit(queue: str) -> None:
    transaction.on_commit(lambda: wake(queue), robust=True)


def wake(queue: str) -> None:
    """One message is enough, as whoever finds a job wakes the next. A pile would hold up the periodic tasks."""
    with suppress(RedisError, BrokerError):
        if not _broker.llen(queue):
            app.send_task("webapp.incidents.tasks.work", [queue], queue=queue, ignore_result=True)


def unclaimed() -> QuerySet[Job]:
    return Job.objects.filter(Q(leased_until=None) | Q(leased_until__lt=Now()))


def hold_ups(case_id: UUID) -> list[str]:
    """What the case's work is waiting out."""
    causes = Job.objects.filter(case=case_id).exclude(held_up="").values_list("held_up", flat=True)
    return list(causes.order_by("held_up").distinct())


@transaction.atomic
def claim(queue: str, *conditions: Q) -> Job | None:
    job = turns.next_of(queue, unclaimed().filter(*conditions).select_for_update(skip_locked=True))
    if job:
        job.attempts += 1
        job.deaths += bool(job.worker)
        Job.objects.filter(pk=job.pk).update(
            attempts=job.attempts, deaths=job.deaths, worker=THIS_PROCESS, held_up="", leased_until=Now() + LEASE
        )
    return job


def held(job: Job) -> QuerySet[Job]:
    """Its row, as long as the lease is this worker's."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts)


def renew(job: Job) -> bool:
    pulse.beat()
    return held(job).update(leased_until=Now() + LEASE) == 1


def hand_back(job: Job, pause: timedelta = timedelta(0), **changes: object) -> None:
    """Give up the lease, with no death counted. The job can be claimed again after the pause."""
    held(job).update(attempts=F("attempts") + 1, worker="", leased_until=Now() + pause if pause else None, **changes)


def forgive(job: Job) -> None:
    """It has got further than ever, so whatever stopped it before is behind it."""
    job.deaths = job.hangs = job.waits = 0
    held(job).update(deaths=0, hangs=0, waits=0)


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
            with suppress(Error):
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
