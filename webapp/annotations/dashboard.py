"""How review is going: throughput, agreement, gold accuracy, and what drafts get wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from pydantic import BaseModel, Field

from webapp.accounts.models import User
from webapp.annotations.leases import items_for
from webapp.annotations.models import Item, Tally

MOST_DAYS = 365
DONE = (Item.State.SUBMITTED, Item.State.APPROVED)


class Share(BaseModel):
    count: int = 0
    of: int = 0


class Day(BaseModel):
    day: date
    submitted: int
    approved: int


class Annotator(BaseModel):
    name: str
    submitted: int
    returned: int
    approved: int
    gold: Share


class Fault(BaseModel):
    name: str
    faulty: Share
    outcomes: dict[str, int]


class Quality(BaseModel):
    days: list[Day]
    submitted: int
    approved: int
    changed: Share = Field(description="Drafts whose steps needed changes")
    same_verdict: Share = Field(description="Items that two annotators did")
    same_calls: Share
    kappa: float | None = Field(description="Cohen's, on the verdicts; null where chance alone would always agree")
    gold: Share = Field(description="Gold items given the right verdict and the calls of one of their paths")
    annotators: list[Annotator] = Field(description="All of them for an admin, and otherwise only yourself")
    tools: list[Fault]
    leads: list[Fault]


class Pair(NamedTuple):
    """A copy and its original, as they were submitted."""

    author: int | None
    verdicts: tuple[str, str]
    same_calls: bool

    @property
    def same_verdict(self) -> bool:
        return self.verdicts[0] == self.verdicts[1]


def quality(user: User, days: int) -> Quality:
    first_day = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1)
    submitted = items_for(user).filter(submitted_at__gte=first_day)
    approved = items_for(user).filter(approved_at__gte=first_day)
    submissions, approvals = _by_day(submitted, "submitted_at"), _by_day(approved, "approved_at")
    drafts = submitted.filter(copy="", state__in=DONE).exclude(edited=None)
    seconds, gold = (_pairs(submitted, copy) for copy in (Item.Copy.SECOND, Item.Copy.GOLD))
    tools, leads = _faults(drafts)
    return Quality(
        days=[
            Day(day=day, submitted=submissions.get(day, 0), approved=approvals.get(day, 0))
            for day in (first_day.date() + timedelta(days=offset) for offset in range(days))
        ],
        submitted=sum(submissions.values()),
        approved=sum(approvals.values()),
        changed=Share(**drafts.aggregate(count=Count("pk", filter=Q(edited=True)), of=Count("pk"))),
        same_verdict=Share(count=sum(pair.same_verdict for pair in seconds), of=len(seconds)),
        same_calls=Share(count=sum(pair.same_calls for pair in seconds), of=len(seconds)),
        kappa=kappa([pair.verdicts for pair in seconds]),
        gold=_accuracy(gold),
        annotators=_annotators(user, submitted, approved, gold),
        tools=tools,
        leads=leads,
    )


def kappa(verdicts: Sequence[tuple[str, str]]) -> float | None:
    firsts, seconds = Counter(first for first, _ in verdicts), Counter(second for _, second in verdicts)
    pairings, by_chance = len(verdicts) ** 2, sum(firsts[verdict] * seconds[verdict] for verdict in firsts)
    agreed = len(verdicts) * sum(first == second for first, second in verdicts)
    return (agreed - by_chance) / (pairings - by_chance) if by_chance < pairings else None


def _by_day(items: QuerySet[Item], moment: str) -> dict[date, int]:
    return dict(items.annotate(day=TruncDate(moment)).values_list("day").annotate(Count("pk")).order_by())


def _pairs(submitted: QuerySet[Item], copy: Item.Copy) -> list[Pair]:
    rows = submitted.filter(copy=copy, state=Item.State.COMPARED).values_list(
        "author", "verdict", "original__verdict", "calls", "original__calls"
    )
    return [Pair(author, (own, other or ""), calls[0] in paths) for author, own, other, calls, paths in rows]


def _accuracy(gold: Sequence[Pair]) -> Share:
    return Share(count=sum(pair.same_verdict and pair.same_calls for pair in gold), of=len(gold))


def _annotators(
    user: User, submitted: QuerySet[Item], approved: QuerySet[Item], gold: Sequence[Pair]
) -> list[Annotator]:
    by_author = submitted.values_list("author").annotate(Count("pk"), returned=Count("pk", filter=Q(returns__gt=0)))
    done = {author: (count, returned) for author, count, returned in by_author.order_by()}
    approvals = dict(approved.values_list("approver").annotate(Count("pk")).order_by())
    people = User.objects.filter(pk__in=[*done, *approvals] if user.is_admin else [user.pk]).order_by("username")
    return [
        Annotator(
            name=person.username,
            submitted=done.get(person.pk, (0, 0))[0],
            returned=done.get(person.pk, (0, 0))[1],
            approved=approvals.get(person.pk, 0),
            gold=_accuracy([pair for pair in gold if pair.author == person.pk]),
        )
        for person in people
    ]


def _faults(drafts: QuerySet[Item]) -> tuple[list[Fault], list[Fault]]:
    """Of tools and of leads, the most often wrong first."""
    found: defaultdict[tuple[bool, str], dict[str, int]] = defaultdict(dict)
    rows = Tally.objects.filter(item__in=drafts).values_list("is_lead", "name", "outcome").annotate(Count("pk"))
    for is_lead, name, outcome, count in rows.order_by():
        found[is_lead, name][outcome] = count
    faults: dict[bool, list[Fault]] = {False: [], True: []}
    for (is_lead, name), outcomes in sorted(found.items()):
        total = sum(outcomes.values())
        faulty = Share(count=total - outcomes.get(Tally.Outcome.RIGHT, 0), of=total)
        faults[is_lead].append(Fault(name=name, faulty=faulty, outcomes=outcomes))
    tools, leads = (sorted(faults[is_lead], key=lambda fault: -fault.faulty.count) for is_lead in (False, True))
    return tools, leads
