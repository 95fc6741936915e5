"""Who may see and change an item. It is leased to one person, and each thing that they do renews the lease."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from webapp.accounts.models import Role, User
from webapp.annotations.models import Item, Rules
from webapp.incidents.changes import Conflict

REVIEW_ROLES = (Role.ANNOTATOR, Role.ADMIN)
SEEN = "You have seen another correction of this item."


def reviewers() -> QuerySet[User]:
    return User.objects.filter(is_active=True, role__in=REVIEW_ROLES).order_by("username")


def items_for(user: User) -> QuerySet[Item]:
    """To anyone else, the workbench does not exist."""
    if user.role not in REVIEW_ROLES:
        raise Http404
    return Item.objects.filter(withdrawn=False)


def item_for(user: User, item_id: UUID) -> Item:
    """Its question and its place in the queue may be shown. All else needs the lease."""
    return get_object_or_404(items_for(user), pk=item_id)


def held_by(user: User) -> QuerySet[Item]:
    return items_for(user).filter(holder=user, leased_until__gt=timezone.now())


def held_item(user: User, item_id: UUID) -> Item:
    item = item_for(user, item_id)
    if item.leased_to != user.pk:
        raise Conflict(why_not_held(item, user))
    return item


def why_not_held(item: Item, user: User) -> str:
    if item.leased_to:
        return f"{item.holder} has this item now."
    if item.holder_id == user.pk:
        return "Your lease on this item ran out. Your work is saved."
    return f"You do not hold this item, which is {item.stage}."


def grant(item: Item, user: User) -> None:
    item.holder, item.leased_until = user, timezone.now() + Rules.current().lease


def hand_over(item: Item, user: User) -> None:
    """Whoever opens a correction can no longer give a blind opinion on its draft."""
    grant(item, user)
    if item.submitted_at and not item.copy:
        item.barred = sorted({*item.barred, user.pk})
        for key, barred in item.copies.exclude(barred__contains=[user.pk]).values_list("pk", "barred"):
            item.copies.filter(pk=key).update(barred=[*barred, user.pk])
        item.copies.filter(holder=user).update(holder=None, leased_until=None)


def release(item: Item) -> None:
    item.holder = item.leased_until = None


def claim_for_change(item: Item, user: User, version: int, state: Item.State) -> None:
    """A lease that ran out still counts, as long as no one else has taken the item."""
    if item.holder_id != user.pk:
        raise Conflict(why_not_held(item, user))
    if item.state != state:
        raise Conflict(f"This item is {item.stage}, and not {state}.")
    if item.version != version:
        raise Conflict("This item was changed elsewhere since you last saw it.")
    grant(item, user)
