"""Which search indexes are wanted. One job makes them all, a slice at a time, so that queries find a free thread."""

import os
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.casework.models import Indexing, Kind
from webapp.incidents import jobs
from webapp.incidents.models import File, Job

QUEUE, JOB = "search", "casework.index"
COSTLY = (Kind.PERSON, Kind.VEHICLE, Kind.PLATE)
GOES_FIRST = ("ingest", "agent")
LOCK_KEY = int.from_bytes(b"indexes")


def on_arrival(file: File) -> None:
    if os.environ.get("VTO_INDEX_AHEAD") == "1":
        want([file.pk], COSTLY)


@transaction.atomic
def want(file_ids: Iterable[UUID], kinds: Iterable[str]) -> None:
    """What was asked for last is made first, in the order given. An index that failed is tried again."""
    now, kinds = timezone.now(), list(kinds)
    turns = {file_id: now - timedelta(microseconds=place) for place, file_id in enumerate(file_ids)}
    rows = [
        Indexing(file_id=file_id, kind=kind, asked_at=turns[file_id]) for file_id in sorted(turns) for kind in kinds
    ]
    Indexing.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["file", "kind"], update_fields=["asked_at", "error"]
    )
    carry_on()


def stop(files: QuerySet[File], kind: str) -> None:
    """What has been indexed so far stays searchable."""
    Indexing.objects.filter(file__in=files, kind=kind).delete()


def carry_on() -> None:
    """Inside a transaction. The lock keeps a job that is ending from being taken for one that will go on."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [LOCK_KEY])
    if (row := next_wanted()) and not Job.objects.filter(kind=JOB).exists():
        jobs.enqueue_for(JOB, row.pk, QUEUE)


def next_wanted() -> Indexing | None:
    """Frames come first, since they are indexed in moments."""
    wanted = Indexing.objects.filter(error="").order_by("-asked_at", "pk")
    return wanted.filter(kind=Kind.WORDS).first() or wanted.first()


def must_give_way() -> bool:
    return Job.objects.filter(queue__in=GOES_FIRST).exists()
