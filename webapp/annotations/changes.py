"""As with cases, a change to an item is committed, and only then announced."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404

from webapp.annotations.models import Item
from webapp.announcing import announce
from webapp.incidents import jobs
from webapp.incidents.models import Case, Job

ADVANCE = "annotations.advance"


def group_of(item_id: UUID) -> str:
    return f"review.{item_id}"


@contextmanager
def case_locked(case_id: UUID) -> Iterator[None]:
    """The lock of `incidents.changes.changing`, without making the case look changed to its members."""
    with transaction.atomic():
        get_object_or_404(Case.objects.select_for_update(no_key=True), pk=case_id)
        yield


@contextmanager
def locked(item_id: UUID, even_if_withdrawn: bool = False) -> Iterator[Item]:
    """The item as it is now, which is saved afterwards. Holding its case keeps it from a deletion or a closing."""
    with case_locked(get_object_or_404(Item.objects.only("case"), pk=item_id).case_id):
        item = get_object_or_404(Item, pk=item_id, withdrawn__in={False, even_if_withdrawn})
        yield item
        item.save()
        announce(group_of(item_id))


def call_worker(item: Item) -> None:
    """An item has one job at most. While no one waits for it, it is bulk work."""
    queued = Job.objects.filter(kind=ADVANCE, subject=str(item.pk))
    if not queued.exists():
        jobs.enqueue_for(ADVANCE, item.pk, "agent")
    queued.filter(leased_until=None).update(bulk=not item.leased_to, asker=item.leased_to or 0)
