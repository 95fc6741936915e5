"""Multiply rows inside Postgres, which is quick enough for a million steps."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from uuid import UUID, uuid4

from django.db import connection, transaction
from django.db.models import AutoField, Field, Q, QuerySet
from django.utils import timezone

from webapp.annotations.models import Feedback, Item, Observation
from webapp.casework.models import Recording, Sighting
from webapp.custody.chain import NOTHING, text_hash
from webapp.custody.models import Detail, Entry
from webapp.guard.models import Charge
from webapp.incidents.models import Case, Run, Step
from webapp.retraining.models import Pin
from webapp.watching.models import Delivery

ENTRIES_PER_CASE = 10
MOST_CHECKED = 5000
"""Past this many copies, foreign keys are not checked, which would take longer than the copying."""
# Sheets name observations by their keys, so a copy's key is the original's with a prefix.
PREFIX = "n || '000'"
OBSERVED = """replace({0}::text, '"observation": ', '"observation": ' || """ + PREFIX + ")::jsonb"
CHANGES = {
    "incidents_case": {"title": "title || ' ' || n"},
    "annotations_item": {"sheet": OBSERVED.format("sheet"), "draft": OBSERVED.format("draft")},
    "annotations_observation": {"id": f"({PREFIX} || id)::bigint"},
    "watching_alert": {"acknowledged_at": "CASE WHEN mod(n, 100) > 0 THEN raised_at END"},
}


@transaction.atomic
def of_case(case: Case, count: int) -> None:
    """Each copy is ten minutes older than the one before."""
    rows = [
        Case.objects.filter(pk=case.pk),
        Case.members.through.objects.filter(case=case),
        case.files.all(),
        Recording.objects.filter(file__case=case),
        *with_all_of(case.runs.all()),
        Charge.objects.filter(Q(file__case=case) | Q(run__case=case)),
        Feedback.objects.filter(run__case=case),
        case.reviews.all(),
        case.subjects.all(),
        Sighting.objects.filter(subject__case=case),
        case.review_items.all(),
        Item.files.through.objects.filter(item__case=case),
        Observation.objects.filter(item__case=case),
        case.alerts.all(),
        Delivery.objects.filter(alert__case=case),
        case.excerpts.all(),
    ]
    before = set(Case.objects.values_list("pk", flat=True))
    multiply(rows, count)
    made = set(Case.objects.values_list("pk", flat=True)) - before
    log_views((key for _ in range(ENTRIES_PER_CASE) for key in made), case.owner.username)


def with_all_of(runs: QuerySet[Run]) -> list[QuerySet[Any]]:
    return [runs, *(kind.objects.filter(run__in=runs) for kind in (Run.files.through, Step, Pin))]


@transaction.atomic
def multiply(rows: Sequence[QuerySet[Any]], count: int, **changes: str) -> None:
    """The copies refer to each other as the originals do. `changes` gives SQL for a column, where `n` counts from 1."""
    keys = [list(each.values_list("pk", flat=True)) for each in rows]
    copied, salt = {each.model for each in rows}, uuid4().hex
    if count > MOST_CHECKED:
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL session_replication_role = replica")

    def value_of(field: "Field[Any, Any]") -> str:
        column, own = f'"{field.column}"', field.related_model in copied if field.is_relation else field.primary_key
        if own:
            return f"md5({column}::text || '{salt}' || n)::uuid"
        return f"{column} - n * interval '10 minutes'" if field.get_internal_type() == "DateTimeField" else column

    for each, originals in zip(rows, keys, strict=True):
        meta = each.model._meta
        values = {f.column: value_of(f) for f in meta.concrete_fields if not isinstance(f, AutoField)}
        values |= CHANGES.get(meta.db_table, {}) | {name: sql for name, sql in changes.items() if name in values}
        columns = ", ".join(f'"{name}"' for name in values)
        with connection.cursor() as cursor:
            cursor.execute(
                f"WITH originals AS MATERIALIZED (SELECT * FROM {meta.db_table} WHERE {meta.pk.column} = ANY(%s)) "
                f"INSERT INTO {meta.db_table} ({columns}) SELECT {', '.join(values.values())} "
                "FROM generate_series(1, %s) n, LATERAL (SELECT * FROM originals WHERE n > 0 OFFSET 0) original",
                [originals, count],
            )


def log_views(case_ids: Iterable[UUID], username: str) -> None:
    """As `log.record` would write them, so the chain holds."""
    entries = _chained(case_ids, username)
    while batch := list(islice(entries, 5000)):
        Entry.objects.bulk_create(batch)
        Detail.objects.bulk_create(entry.detail for entry in batch)


def _chained(case_ids: Iterable[UUID], username: str) -> Iterator[Entry]:
    ends = {entry.case_id: entry for entry in Entry.objects.order_by("case_id", "-number").distinct("case_id")}
    last = Entry.objects.latest("number")
    for case_id in case_ids:
        end, text = ends.get(case_id), json.dumps({"salt": last.hash[:32], "facts": {"file": "yard.mp4"}})
        entry = Entry(number=last.number + 1, case_id=case_id, at=timezone.now(), user=username, action="view")
        entry.place, entry.previous_in_case = (end.place + 1, end.hash) if end else (1, NOTHING)
        entry.detail_sha256, entry.previous, entry.detail = text_hash(text), last.hash, Detail(text=text)
        entry.hash = entry.link.computed_hash()
        last = ends[case_id] = entry
        yield entry
