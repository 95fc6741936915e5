"""Save one edit, unless someone else got there first."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.annotations import leases
from webapp.annotations.changes import call_worker, locked
from webapp.annotations.desk import Desk
from webapp.annotations.edits import steps, truth
from webapp.annotations.edits.base import Edit
from webapp.annotations.models import Item
from webapp.annotations.sheet import Sheet

MOST_UNDONE = 100


class Travel(Edit):
    op: Literal["undo", "redo"]

    def apply(self, desk: Desk) -> None:
        item = desk.item
        source, target = (item.past, item.future) if self.op == "undo" else (item.future, item.past)
        if not source:
            raise InputError(f"there is nothing to {self.op}")
        target.append(item.sheet)
        desk.sheet, item.drafting = Sheet.model_validate(source.pop()), None


class Retry(Edit):
    """After a worker gave up."""

    op: Literal["retry"]

    def apply(self, desk: Desk) -> None:
        """Any edit calls the worker again."""


AnyEdit = Annotated[
    steps.Accept
    | steps.Reword
    | steps.Change
    | steps.Insert
    | steps.Follow
    | steps.FollowAll
    | steps.Delete
    | steps.Move
    | steps.Rerun
    | steps.Flag
    | steps.Continue
    | steps.Stop
    | steps.Branch
    | steps.DropPath
    | truth.SetVerdict
    | truth.SetEvents
    | truth.Score
    | truth.SetParaphrase
    | Travel
    | Retry,
    Field(discriminator="op"),
]


def edit(item_id: UUID, user: User, version: int, change: Edit) -> Item:
    with locked(item_id) as item:
        leases.claim_for_change(item, user, version, Item.State.OPEN)
        desk, before = Desk(item), item.sheet
        change.apply(desk)
        desk.store()
        if item.sheet != before or isinstance(change, steps.Continue):
            item.version += 1
            item.editors = sorted({*item.editors, user.pk})
            if not isinstance(change, Travel):
                item.past, item.future = [*item.past, before][-MOST_UNDONE:], []
        item.problem = ""
        if Desk(item).is_busy:
            call_worker(item)
    return item
