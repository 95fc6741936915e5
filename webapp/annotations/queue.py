"""Hand out items, most useful first."""

import random
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.annotations import leases
from webapp.annotations.changes import call_worker, case_locked, locked
from webapp.annotations.desk import Desk
from webapp.annotations.intake import copy_of
from webapp.annotations.models import Item, Rules
from webapp.incidents.changes import Conflict

MOST_HELD = 10
MOST_TRIES = 10
ORDER = ("reason", "created_at")
BULKY = ("sources", "earlier", "request", "suggestions", "draft", "sheet", "past", "future", "calls")
State = Item.State


@dataclass(frozen=True)
class Filter:
    state: str = ""
    reason: int | None = None
    words: str = ""
    mine: bool = False

    def of(self, user: User) -> QuerySet[Item]:
        items = leases.items_for(user)
        if self.state:
            items = items.filter(state=self.state)
        if self.reason:
            items = items.filter(reason=self.reason)
        if self.words:
            items = items.filter(question__icontains=self.words)
        return items.filter(Q(assignee=user) | Q(holder=user) | Q(author=user)) if self.mine else items


def listed(user: User, wanted: Filter) -> QuerySet[Item]:
    """What waits comes in the order of the queue, and what is done comes latest first."""
    order = ("-submitted_at",) if wanted.state in (State.APPROVED, State.COMPARED) else ORDER
    return wanted.of(user).order_by(*order).defer(*BULKY).prefetch_related("assignee", "holder", "author")


def counts(user: User) -> dict[str, int]:
    found = dict(leases.items_for(user).values_list("state").annotate(Count("state")).order_by())
    return {state: found.get(state, 0) for state in State.values}


def take_next(user: User, wanted: Filter) -> Item | None:
    """What the user holds or was assigned, then corrections that wait for approval, then the rest."""
    for _ in range(MOST_TRIES):
        if not (item_id := _next(user, wanted)):
            return None
        try:
            return take(item_id, user)
        except Conflict as conflict:  # another annotator was quicker
            refusal = conflict
    raise refusal


def _next(user: User, wanted: Filter) -> UUID | None:
    free = (
        wanted.of(user)
        .filter(Q(leased_until=None) | Q(leased_until__lte=timezone.now()) | Q(holder=user))
        .exclude(skipped_by__contains=[user.pk])
        .filter(Q(copy="") | ~Q(barred__contains=[user.pk]))
        .order_by(*ORDER)
    )
    to_correct, to_approve = free.filter(state=State.OPEN), free.filter(state=State.SUBMITTED)
    if Rules.current().second_person:
        to_approve = to_approve.exclude(editors__contains=[user.pk])

    def first(*choices: QuerySet[Item]) -> UUID | None:
        return next((key for items in choices for key in items.values_list("pk", flat=True)[:1]), None)

    waiting = to_correct | to_approve
    own = waiting.filter(Q(assignee=user) | Q(assignee=None, holder=user))
    if found := first(own.filter(holder=user), own, to_approve.filter(assignee=None)):
        return found
    found = first(to_correct.filter(assignee=None))
    return found and (_gold_for(user, wanted) or found)


def _gold_for(user: User, wanted: Filter) -> UUID | None:
    """Now and then, a fresh copy of a gold item that this user has never seen."""
    if random.random() * 100 >= Rules.current().gold_percent:
        return None
    seen = Item.objects.filter(original__gold=True).filter(Q(assignee=user) | Q(editors__contains=[user.pk]))
    golden = Filter(State.APPROVED, wanted.reason, wanted.words).of(user).filter(gold=True)
    unseen = golden.exclude(editors__contains=[user.pk]).exclude(barred__contains=[user.pk]).exclude(approver=user)
    if not (gold := unseen.exclude(pk__in=seen.values("original")).order_by("?").first()):
        return None
    with case_locked(gold.case_id):
        return copy_of(gold, Item.Copy.GOLD, assignee=user).pk


def take(item_id: UUID, user: User) -> Item:
    """Where a correction still lacks its second opinion, that is given instead, before the answer has been seen."""
    with locked(item_id) as item:
        if objection := why_not(item, user, Rules.current()):
            raise Conflict(objection)
        if leases.held_by(user).exclude(pk=item.pk).count() >= MOST_HELD:
            raise Conflict(f"You hold {MOST_HELD} items. Submit or skip one first.")
        for second in item.copies.filter(copy=Item.Copy.SECOND, state=State.OPEN):
            shunned = user.pk in second.skipped_by or why_not(second, user, Rules.current())
            if item.state == State.SUBMITTED and not shunned:
                return take(second.pk, user)
        leases.hand_over(item, user)
        item.skipped_by = [key for key in item.skipped_by if key != user.pk]
        if Desk(item).is_busy and not item.problem:
            call_worker(item)
    return item


def why_not(item: Item, user: User, rules: Rules) -> str:
    """Empty if the user can take the item."""
    if item.leased_to not in (None, user.pk):
        return f"{item.holder} has this item now."
    if item.state == State.APPROVED:
        concerned = user.is_admin or user.pk in (item.author_id, item.approver_id)
        return "" if concerned else "Only its author, its approver and admins can open an approved item."
    if item.state not in (State.OPEN, State.SUBMITTED):
        return f"This item is {item.state}."
    if item.assignee_id not in (None, user.pk):
        return f"This item is assigned to {item.assignee}."
    if item.is_barred(user):
        return leases.SEEN
    if item.state == State.SUBMITTED and rules.second_person and user.pk in item.editors:
        return "You worked on this item, so a second person must approve it."
    return ""


def skip(item_id: UUID, user: User) -> Item:
    """It goes back to the queue with its edits, and does not come to this user again unasked."""
    with locked(item_id) as item:
        if item.holder_id != user.pk:
            raise Conflict(leases.why_not_held(item, user))
        leases.release(item)
        item.skipped_by = sorted({*item.skipped_by, user.pk})
        if item.copy == Item.Copy.GOLD:
            item.state = State.DROPPED
        elif item.assignee_id == user.pk:
            item.assignee = None
    return item


def assign(item_id: UUID, admin: User, username: str) -> Item:
    """To no one, for an empty name. Anyone else who holds the item loses it."""
    if not admin.is_admin:
        raise PermissionDenied("Only an admin can assign items.")
    assignee = leases.reviewers().filter(username=username).first()
    if username and not assignee:
        raise InputError(f"{username!r} is neither an annotator nor an admin")
    with locked(item_id) as item:
        if item.state not in (State.PREPARING, State.OPEN, State.SUBMITTED):
            raise Conflict(f"This item is {item.state}.")
        item.assignee = assignee
        if item.holder_id != item.assignee_id:
            leases.release(item)
        if assignee and item.state != State.PREPARING and (objection := why_not(item, assignee, Rules.current())):
            raise Conflict(f"{assignee} cannot take it, and would be told: {objection}")
        item.skipped_by = [key for key in item.skipped_by if key != item.assignee_id]
    return item


def drop(item_id: UUID, user: User) -> Item:
    """For an item that no one should spend time on. `approval.reopen` brings it back."""
    with locked(item_id) as item:
        if not (user.is_admin or item.made_by_id == user.pk):
            raise PermissionDenied("Only an admin, or whoever wrote its question, can drop an item.")
        if item.state not in (State.PREPARING, State.OPEN):
            raise Conflict(f"This item is {item.state}.")
        if item.leased_to not in (None, user.pk):
            raise Conflict(leases.why_not_held(item, user))
        item.state, item.drafting = State.DROPPED, None
        leases.release(item)
    return item
