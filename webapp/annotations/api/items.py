"""For whoever holds an item: correct it, submit it, approve it or return it."""

from uuid import UUID

from ninja import Router

from webapp.accounts.access import UserRequest
from webapp.annotations import approval
from webapp.annotations.api.schemas import (
    EditIn,
    GoldIn,
    ItemOut,
    ItemSummary,
    ReturnIn,
    SubmitIn,
    VersionIn,
    in_full,
    summary,
)
from webapp.annotations.edits.apply import edit
from webapp.annotations.leases import held_item, item_for

router = Router()


@router.get("/review/items/{uuid:item_id}", response=ItemOut)
def get_item(request: UserRequest, item_id: UUID) -> ItemOut:
    return in_full(held_item(request.user, item_id))


@router.post("/review/items/{uuid:item_id}/edits", response=ItemOut)
def edit_item(request: UserRequest, item_id: UUID, body: EditIn) -> ItemOut:
    """A new or changed call runs on a worker, and its `result` is null until then."""
    return in_full(edit(item_for(request.user, item_id).pk, request.user, body.version, body.edit))


@router.post("/review/items/{uuid:item_id}/submit", response=ItemSummary)
def submit(request: UserRequest, item_id: UUID, body: SubmitIn) -> ItemSummary:
    return summary(approval.submit(item_for(request.user, item_id).pk, request.user, body.version, body.leave_open))


@router.post("/review/items/{uuid:item_id}/approve", response=ItemSummary)
def approve(request: UserRequest, item_id: UUID, body: VersionIn) -> ItemSummary:
    """The trajectory joins those that the next dataset is frozen from."""
    return summary(approval.approve(item_for(request.user, item_id).pk, request.user, body.version))


@router.post("/review/items/{uuid:item_id}/return", response=ItemSummary)
def send_back(request: UserRequest, item_id: UUID, body: ReturnIn) -> ItemSummary:
    return summary(approval.send_back(item_for(request.user, item_id).pk, request.user, body.version, body.note))


@router.post("/review/items/{uuid:item_id}/reopen", response=ItemOut)
def reopen(request: UserRequest, item_id: UUID) -> ItemOut:
    """Undo your submission or your approval, or bring back a dropped item."""
    return in_full(approval.reopen(item_for(request.user, item_id).pk, request.user))


@router.post("/review/items/{uuid:item_id}/gold", response=ItemSummary)
def set_gold(request: UserRequest, item_id: UUID, body: GoldIn) -> ItemSummary:
    return summary(approval.set_gold(item_for(request.user, item_id).pk, request.user, body.gold))
