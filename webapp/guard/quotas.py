"""How much one person may store, and have under way. The API's routes ask; the site's own work does not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import F, Q, Sum

from tool_runtime.errors import MediaError
from webapp.accounts.models import User
from webapp.casework.models import Search
from webapp.evidence.models import Export
from webapp.guard.models import Charge, Quotas
from webapp.incidents.changes import Conflict, changing
from webapp.incidents.models import File, Run

LOCK_KEY = int.from_bytes(b"quot")
ON_DISK = Q(state=File.State.UPLOADING) | Q(received_bytes=F("size_bytes"))
"""An upload takes its whole size from the start, so that many at once cannot pass the quota together."""


def stored_bytes(user: User) -> int:
    kept = (File.objects.filter(ON_DISK, charge__user=user), Export.objects.filter(made_by=user))
    return sum(rows.aggregate(total=Sum("size_bytes", default=0))["total"] for rows in kept)


def stored_by_all() -> dict[int, int]:
    """By the key of each user who stores anything."""
    files = File.objects.filter(ON_DISK, charge__isnull=False).values_list("charge__user")
    totals: dict[int, int] = {}
    for rows in (files, Export.objects.values_list("made_by")):
        for user_id, total in rows.order_by().annotate(total=Sum("size_bytes")):
            totals[user_id] = totals.get(user_id, 0) + total
    return totals


def admit_upload(user: User, begin: Callable[[], File]) -> File:
    """A file past the quota stays in its case as refused, so that reports own up to it."""
    with _alone(user) as quotas:
        try:
            file = begin()
        except MediaError as error:  # raised in here, it would undo the record of the refusal
            refusal = error
        else:
            if not Charge.objects.get_or_create(file=file, user=user)[1]:
                return file  # it is being resumed
            if (total := stored_bytes(user)) <= quotas.stored_bytes:
                return file
            refusal = MediaError(file.name, _no_room(user, total - file.size_bytes, quotas))
            with changing(file.case_id):
                File.objects.filter(pk=file.pk).update(state=File.State.REFUSED, cause=refusal.cause)
    raise refusal


def admit_run(user: User, start: Callable[[], Run]) -> Run:
    with _alone(user) as quotas:
        _check_open(Run.objects.filter(charge__user=user, state__in=Run.OPEN_STATES).count(), quotas.open_runs, "runs")
        run = start()
        Charge.objects.create(run=run, user=user)
    return run


@contextmanager
def admitting_search(user: User) -> Iterator[None]:
    with _alone(user) as quotas:
        waiting = Search.objects.filter(user=user, query__isnull=True, error="")
        _check_open(waiting.count(), quotas.open_searches, "searches")
        yield


@contextmanager
def admitting_export(user: User, kind: Export.Kind) -> Iterator[None]:
    """A PDF is small, and a full quota never keeps a report from being handed over."""
    with _alone(user) as quotas:
        under_way = Export.objects.filter(made_by=user, state__in=Export.OPEN_STATES)
        _check_open(under_way.count(), quotas.open_exports, "exports")
        if kind != Export.Kind.PDF and (total := stored_bytes(user)) > quotas.stored_bytes:
            raise Conflict(f"There is no room for this export: {_no_room(user, total, quotas)}.")
        yield


@contextmanager
def _alone(user: User) -> Iterator[Quotas]:
    """One person's requests are counted one at a time. This lock comes before those of a case and of the log."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [LOCK_KEY, user.pk])
        yield Quotas.current()


def _check_open(count: int, most: int, things: str) -> None:
    if count >= most:
        raise Conflict(f"You have {count} {things} under way, and the quota is {most}. Wait for one to end.")


def _no_room(user: User, used_bytes: int, quotas: Quotas) -> str:
    used = f"{used_bytes / 10**9:,.1f} GB of a quota of {quotas.stored_gb:,} GB"
    return f"{user} already stores {used}, which an admin can raise"
