"""Raise alerts and merge their repeats. An alert, its case and all that is owed to them are one commit."""

import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from tool_runtime.errors import InputError, Unavailable
from tool_runtime.live.reports import Judged, Seen
from webapp.accounts.models import Role, User
from webapp.custody import log
from webapp.incidents import uploads
from webapp.incidents.models import Case
from webapp.watching import excerpts, webhooks
from webapp.watching.changes import announce
from webapp.watching.models import Alert, Source

MERGE_WITHIN = timedelta(seconds=60)
LONGEST_ALERT = timedelta(minutes=30)
"""Or a lamp that passes for a fire all night would hide a real one."""
NO_PICTURES_S = 120.0
logger = logging.getLogger(__name__)
_pictures_from = 0.0


@contextmanager
def holding(source: Source) -> Iterator[None]:
    """One source's alerts change one at a time. It raises `DoesNotExist` for a source that was deleted."""
    with transaction.atomic():
        Source.objects.select_for_update(no_key=True).get(pk=source.pk)
        yield


def sighted(source: Source, seen: Seen) -> Alert:
    with holding(source):
        alert, is_new = _merge_or_raise(source, seen)
        excerpts.want_stretch(source, _case_of(alert), _moment(seen.at), is_new=is_new)
    _illustrate(alert, seen)
    return alert


def file_judged(source: Source, judged: Judged) -> list[Alert]:
    name = excerpts.name_of(judged.path)
    labels = ", ".join(dict.fromkeys(seen.sighting.label for seen in judged.seen))
    outcomes = [labels and f"alert: {labels}", judged.fault and f"not judged in full: {judged.fault}", judged.note]
    with holding(source):
        outcome = "; ".join(filter(None, outcomes)) or "no alert"
        source.taken.create(name=name, signature=judged.signature, sha256=judged.sha256, outcome=outcome)
        alerts = [_merge_or_raise(source, seen)[0] for seen in judged.seen]
        for case in dict.fromkeys(map(_case_of, alerts)):
            excerpts.want_file(source, case, judged.path)
    for alert, seen in zip(alerts, judged.seen, strict=True):
        _illustrate(alert, seen)
    return alerts


def sound(alert: Alert) -> None:
    """Put it before people, also if they have acknowledged it before."""
    alert.raised_at, alert.acknowledged_at, alert.acknowledged_by = timezone.now(), None, None
    alert.save()
    webhooks.queue(alert, "raised")
    _log(None, "alert", alert.case_id, what=str(alert), at=alert.at)
    announce()


@transaction.atomic
def acknowledge(alert: Alert, user: User) -> None:
    waiting = Alert.objects.filter(pk=alert.pk, acknowledged_at=None)
    if waiting.update(acknowledged_at=timezone.now(), acknowledged_by=user):
        _log(user, "acknowledge alert", alert.case_id, what=str(alert))
    alert.refresh_from_db()
    announce()


def open_case(source: Source, alert: Alert) -> Case:
    """With no recipient left who can work on cases, it goes to the admins."""
    members = [user for user in source.recipients.order_by("pk") if user.works_on_cases]
    members = members or list(User.objects.filter(role=Role.ADMIN).order_by("-is_active", "pk"))
    case = Case.objects.create(title=str(alert)[: Case.MAX_TITLE_CHARS], owner=members[0])
    case.members.set(members)
    _log(None, "open case", case.pk, title=case.title, members=[user.username for user in members])
    return case


def _log(user: User | None, action: str, case_id: UUID | None, **detail: object) -> None:
    """After the commit: the log locks the case, which a deletion takes before the alerts that are held here."""
    if case_id:
        transaction.on_commit(lambda: log.record(user, action, case_id, **detail), robust=True)


def _admit_recipients(source: Source, case: Case) -> None:
    for user in source.recipients.exclude(pk__in=case.members.all()):
        if user.works_on_cases:
            case.members.add(user)
            _log(None, "add member", case.pk, member=user.username)


def _merge_or_raise(source: Source, seen: Seen) -> tuple[Alert, bool]:
    """Another kind of thing is an alert of its own, in the case of what is going on at the time."""
    sighting, at, last_at = seen.sighting, _moment(seen.at), _moment(seen.last_at)
    going_on = source.alerts.select_for_update(of=["self"]).filter(
        is_fault=False,
        last_at__gte=at - MERGE_WITHIN,
        at__range=(at - LONGEST_ALERT, last_at + MERGE_WITHIN),
        case__created_at__gte=timezone.now() - LONGEST_ALERT,
    )
    going_on = going_on.exclude(case__status=Case.Status.CLOSED)
    if alert := going_on.filter(kind=sighting.kind, zone=sighting.zone).first():
        alert.at, alert.last_at = min(alert.at, at), max(alert.last_at, last_at)
        alert.repeats, alert.score = alert.repeats + 1, max(alert.score or 0, sighting.score)
        if sighting.label in alert.labels:
            alert.save()
        else:  # as when smoke turns to flames
            alert.labels.append(sighting.label)
            _admit_recipients(source, _case_of(alert))
            sound(alert)
        return alert, False
    alert = Alert(source=source, source_name=source.name, kind=sighting.kind, zone=sighting.zone, at=at)
    alert.labels, alert.reason, alert.score, alert.last_at = [sighting.label], sighting.reason, sighting.score, last_at
    other = going_on.first()
    alert.case = other.case if other else open_case(source, alert)
    if other:
        _admit_recipients(source, _case_of(alert))
    sound(alert)
    return alert, True


def _illustrate(alert: Alert, seen: Seen) -> None:
    """The alert stands without its picture, so no fault here may undo it."""
    global _pictures_from
    case = _case_of(alert)
    if time.monotonic() >= _pictures_from and Alert.objects.filter(pk=alert.pk, picture=None).exists():
        try:
            with tempfile.NamedTemporaryFile() as scratch:
                Path(scratch.name).write_bytes(seen.jpeg)
                name = f"{excerpts.stem_of(alert.source_name, _moment(seen.at))}.jpg"
                picture = uploads.add_file(case, case.owner, Path(scratch.name), name)
        except Unavailable as error:  # waiting for it at each sighting would hold up every camera's alerts
            _pictures_from = time.monotonic() + NO_PICTURES_S
            logger.warning("An alert's picture could not be kept: %s", error)
        except (InputError, OSError):
            logger.exception("An alert's picture could not be kept")
        else:
            Alert.objects.filter(pk=alert.pk).update(picture=picture)
            announce()


def _case_of(alert: Alert) -> Case:
    assert alert.case
    return alert.case


def _moment(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC)
