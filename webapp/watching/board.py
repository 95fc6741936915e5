"""What the pages show of alerts and sources."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.postgres.aggregates import ArrayAgg
from django.db import connection, transaction
from django.db.models import Prefetch, QuerySet, TextField
from django.db.models.functions import Cast
from django.template.loader import render_to_string

from webapp.accounts.models import User
from webapp.incidents.access import cases_of
from webapp.incidents.models import Case, Run
from webapp.watching.access import alerts_of, sources_of
from webapp.watching.condition import Condition, condition_of, exclusions_of
from webapp.watching.excerpts import MOST_FOR_REPEATS
from webapp.watching.models import Alert, Excerpt, Source

PARTS = ("signs", "banners")
MOST_BANNERS = 2
COLLECTING = "Footage is still being collected."


@dataclass(frozen=True)
class SourceRow:
    source: Source
    condition: Condition
    exclusions: list[str]

    @classmethod
    def of(cls, source: Source) -> "SourceRow":
        return cls(source, condition_of(source), exclusions_of(source))


@dataclass(frozen=True)
class AlertRow:
    alert: Alert
    can_open: bool
    run: Run | None
    notes: list[str]

    @property
    def is_collecting(self) -> bool:
        return self.can_open and self.run is None and COLLECTING in self.notes


def rows_of(alerts: Iterable[Alert], user: User) -> list[AlertRow]:
    alerts = list(alerts)
    own = set(cases_of(user).filter(alerts__in=alerts).values_list("pk", flat=True))
    return [
        AlertRow(alert, alert.case_id in own, _run_of(alert) if alert.case_id in own else None, notes_on(alert))
        for alert in alerts
    ]


def with_details(alerts: QuerySet[Alert]) -> QuerySet[Alert]:
    related = alerts.select_related("case", "picture", "acknowledged_by").defer("picture__first_look")
    runs = Prefetch("case__runs", Run.objects.only("case", "state", "verdict", "created_at"))
    return related.prefetch_related("deliveries", "case__excerpts", runs)


def notes_on(alert: Alert) -> list[str]:
    owed = list(alert.case.excerpts.all()) if alert.case else []
    notes = [f"Footage is missing: {excerpt.fault}." for excerpt in owed if excerpt.fault]
    if any(excerpt.state != Excerpt.State.DONE for excerpt in owed):
        notes.append(COLLECTING)
    if sum(not excerpt.path for excerpt in owed) >= MOST_FOR_REPEATS:
        notes.append(f"The case has its {MOST_FOR_REPEATS} clips, and gets none for further repeats.")
    for delivery in alert.deliveries.all():
        if delivery.fault:
            notes.append(f"The webhook {'is being tried again' if delivery.due_at else 'failed'}: {delivery.fault}.")
    return list(dict.fromkeys(notes))


def banner(user: User) -> dict[str, str]:
    """The parts that every page has, as HTML by the id of their element."""
    if not Source.objects.exists():
        return dict.fromkeys(PARTS, "")
    waiting = alerts_of(user).filter(acknowledged_at=None).order_by("is_fault", "-raised_at")
    count = waiting.count()
    context = {
        "rows": rows_of(with_details(waiting)[:MOST_BANNERS], user),
        "count": count,
        "more": max(0, count - MOST_BANNERS),
        "troubled": [row for row in map(SourceRow.of, sources_of(user)) if row.condition.is_trouble],
    }
    return {part: render_to_string(f"watching/parts/{part}.html", context) for part in PARTS}


@transaction.atomic
def banners(user_ids: Collection[int]) -> dict[int, dict[str, str]]:
    """Those who have the same role, cameras and cases with waiting alerts share one `banner`."""
    with connection.cursor() as cursor:  # or one of them could gain a case between the grouping and the drawing
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    alerted = Alert.objects.filter(acknowledged_at=None).values("case")
    cases = Case.members.through.objects.filter(user__in=user_ids, case__in=alerted)
    sources = Source.recipients.through.objects.filter(user__in=user_ids)
    cases_by_user, sources_by_user = _by_user(cases, "case"), _by_user(sources, "source")
    shared: dict[object, dict[str, str]] = {}
    drawn = {}
    for user in User.objects.filter(pk__in=user_ids).only("role", "is_active"):
        sight = (user.role, user.is_active, *cases_by_user.get(user.pk, ()), *sources_by_user.get(user.pk, ()))
        drawn[user.pk] = shared[sight] = shared.get(sight) or banner(user)
    return drawn


def _by_user(rows: QuerySet[Any], key: str) -> dict[int, list[str]]:
    return dict(rows.values_list("user").annotate(keys=ArrayAgg(Cast(key, TextField()), order_by=key)))


def _run_of(alert: Alert) -> Run | None:
    """The first investigation that began after it."""
    runs = [run for run in alert.case.runs.all() if run.created_at >= alert.at] if alert.case else []
    return runs[-1] if runs else None
