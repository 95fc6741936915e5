"""Whatever keeps a source from being judged is an alert too, and ends when it is mended."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from tool_runtime.live.reports import Status
from tool_runtime.live.ring import segments_in
from webapp.watching import excerpts, webhooks
from webapp.watching.alerts import holding, open_case, sound
from webapp.watching.changes import announce
from webapp.watching.condition import FAULTS, NO_WATCHER, is_unwatched
from webapp.watching.models import Alert, Source

MERGE_WITHIN = timedelta(minutes=10)
UNWATCHED_AFTER = timedelta(seconds=30)
MAY_BE_TAMPERING = ("dead", "frozen", "blind")
"""These open a case, with the last footage before them."""


def report(source: Source, status: Status) -> None:
    """From the watcher, every few seconds."""
    with holding(source):
        source.refresh_from_db(fields=["reported_at", "is_enabled"])
        if not source.is_enabled:
            return
        _note_silence(source)
        Source.objects.filter(pk=source.pk).update(reported_at=timezone.now(), status=asdict(status))
        for kind, cause in status.faults.items():
            begin(source, kind, cause)
        end(source, set(FAULTS) - set(status.faults) if status.is_ready else ["unwatched"])


def note_silent_watcher() -> None:
    for source in Source.objects.filter(is_enabled=True):
        with suppress(Source.DoesNotExist), holding(source):
            source.refresh_from_db()
            _note_silence(source)


def _note_silence(source: Source) -> None:
    if source.is_enabled and is_unwatched(source, UNWATCHED_AFTER):
        begin(source, "unwatched", NO_WATCHER, source.reported_at or source.changed_at)


def unreadable(source: Source, name: str, cause: str) -> None:
    begin(source, "unreadable", f"{name}: {cause}")
    source.alerts.filter(kind="unreadable", ended_at=None).update(ended_at=timezone.now())


def begin(source: Source, kind: str, cause: str, since: datetime | None = None) -> None:
    now = timezone.now()
    alike = source.alerts.filter(is_fault=True, kind=kind)
    if alike.filter(ended_at=None).update(reason=cause, last_at=now):
        return
    if alert := alike.filter(ended_at__gte=now - MERGE_WITHIN).first():
        alert.ended_at, alert.repeats = None, alert.repeats + 1
    else:
        alert = Alert(source=source, source_name=source.name, is_fault=True, kind=kind, labels=[FAULTS[kind]])
        alert.at = since or now
    alert.reason, alert.last_at = cause, now
    if kind in MAY_BE_TAMPERING and segments_in(source.ring):
        is_new, alert.case = alert.case is None, alert.case or open_case(source, alert)
        excerpts.want_stretch(source, alert.case, now, is_new=is_new, before=excerpts.BEFORE_A_FAULT)
    sound(alert)


def end(source: Source, kinds: Collection[str] = FAULTS) -> None:
    for alert in source.alerts.filter(is_fault=True, ended_at=None, kind__in=list(kinds)):
        alert.ended_at = timezone.now()
        alert.save(update_fields=["ended_at"])
        webhooks.queue(alert, "ended")
        announce()
