"""Start jobs by the calendar, or after enough new approvals."""

import calendar
from datetime import UTC, datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from analysis.clocks.clock import zone_names
from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.datasets.models import Item
from webapp.incidents.changes import Conflict
from webapp.retraining import trainings
from webapp.retraining.models import OPEN_STATES, Schedule
from webapp.retraining.plans import Plan

EVERY = ("day", *(name.lower() for name in calendar.day_name), "month")


def create(plan: Plan, user: User, every: str | None, at: time, zone: str, after_approvals: int | None) -> Schedule:
    if bool(every) == bool(after_approvals):
        raise InputError("give either a day or a number of approvals")
    if every and every not in EVERY:
        raise InputError(f"`every` must be one of {', '.join(EVERY)}")
    if zone not in zone_names():
        raise InputError("the time zone is unknown: give one such as Europe/Paris")
    if at.tzinfo:
        raise InputError("give the time of day without an offset, and name its zone")
    plan.check()
    schedule = Schedule(plan=plan.model_dump(), made_by=user, after_approvals=after_approvals)
    if every:
        schedule.every, schedule.at, schedule.zone = every, at, zone
    _wind(schedule)
    return schedule


def switch(schedule: Schedule, enabled: bool) -> None:
    """A date that passed while it was off starts nothing. Approvals go on counting."""
    schedule.enabled, schedule.next_at = enabled, next_time(schedule, timezone.now())
    schedule.save(update_fields=["enabled", "next_at"])


def next_time(schedule: Schedule, after: datetime) -> datetime | None:
    """A month's is on its first day."""
    if schedule.at is None:
        return None
    zone = ZoneInfo(schedule.zone)
    days = (after.astimezone(zone).date() + timedelta(days=ahead) for ahead in count())
    times = (
        datetime.combine(day, schedule.at, zone).astimezone(UTC)
        for day in days
        if schedule.every in ("day", EVERY[1 + day.weekday()]) or (schedule.every == "month" and day.day == 1)
    )
    return next(moment for moment in times if moment > after)


def approvals_for(schedule: Schedule) -> int:
    return Item.objects.filter(imported=False, approved_at__gt=schedule.counted_from).count()


@transaction.atomic
def start_those_due() -> None:
    """A schedule has one job at a time, and makes up for any number of missed dates with one."""
    for schedule in Schedule.objects.filter(enabled=True).select_for_update(skip_locked=True):
        if not _is_due(schedule) or schedule.trainings.filter(state__in=OPEN_STATES).exists():
            continue
        try:
            trainings.start(Plan(**schedule.plan), None, schedule)
            schedule.error = ""
        except Conflict:  # a version is being frozen, which may lack the latest approvals
            continue
        except InputError as error:
            schedule.error = str(error)
        _wind(schedule)


def _is_due(schedule: Schedule) -> bool:
    if schedule.after_approvals:
        return approvals_for(schedule) >= schedule.after_approvals
    return schedule.next_at is not None and schedule.next_at <= timezone.now()


def _wind(schedule: Schedule) -> None:
    schedule.counted_from = timezone.now()
    schedule.next_at = next_time(schedule, schedule.counted_from)
    schedule.save()
