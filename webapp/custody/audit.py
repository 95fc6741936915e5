"""Read the log, and check it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain as chained
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from webapp.accounts.models import User
from webapp.custody import chain, log
from webapp.custody.models import Entry
from webapp.incidents.access import cases_of
from webapp.incidents.models import Case

MOST_FAULTS = 20


@dataclass(frozen=True)
class Line:
    """An entry as one reader may see it."""

    number: int
    at: datetime
    user: str
    action: str
    case_id: UUID | None
    case_title: str | None
    detail: dict[str, Any] | None
    hash: str

    def told(self) -> list[tuple[str, str]]:
        """The detail for a page, without ids and blanks."""
        return [
            (name.replace("_", " "), ", ".join(map(str, value)) if isinstance(value, list) else str(value))
            for name, value in (self.detail or {}).items()
            if name not in ("id", "finding") and value not in (None, "", [])
        ]


@dataclass(frozen=True)
class Check:
    intact: bool
    entries: int
    latest_hash: str
    faults: list[str]


def entries(case: Case | None = None) -> QuerySet[Entry]:
    found = Entry.objects.select_related("detail")
    return found.filter(case_id=case.pk) if case else found


def lines(user: User, found: Iterable[Entry], *, whole_log: bool) -> list[Line]:
    """An admin sees that something was done in any case, but its names and words only as a member."""
    found = list(found)
    titles = dict(cases_of(user).filter(pk__in={e.case_id for e in found if e.case_id}).values_list("pk", "title"))
    return [
        Line(
            entry.number if whole_log else entry.place,
            entry.at,
            entry.user,
            entry.action,
            entry.case_id,
            titles.get(entry.case_id) if entry.case_id else None,
            entry.facts if entry.case_id in (None, *titles) or entry.action == log.CASE_DELETED else None,
            entry.hash,
        )
        for entry in found
    ]


def check(known_hash: str = "") -> Check:
    """A chain cannot show that its end was cut off. A hash noted earlier, or taken from a bundle, can."""
    last = Entry.objects.last()
    found = entries().filter(number__lte=last.number if last else 0)
    broken = chain.faults((entry.link for entry in found.iterator()), whole_log=True)
    faults = list(islice(chained(_unknown(known_hash), broken, _erased_too_soon()), MOST_FAULTS))
    return Check(not faults, found.count(), last.hash if last else chain.NOTHING, faults)


def _unknown(known_hash: str) -> Iterator[str]:
    if known_hash and not Entry.objects.filter(hash=known_hash).exists():
        yield "no entry has the hash that was given"


def _erased_too_soon() -> Iterator[str]:
    deleted = Entry.objects.filter(action=log.CASE_DELETED, case_id__isnull=False).values("case_id")
    may_go = Q(case_id__in=deleted) | Q(case_id=None, action="search")
    for number in Entry.objects.filter(detail=None).exclude(may_go).values_list("number", flat=True)[:MOST_FAULTS]:
        yield f"the detail of entry {number} is missing"
