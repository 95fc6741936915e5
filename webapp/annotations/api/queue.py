"""For annotators and admins: find items, make them, and take them."""

from typing import Annotated
from uuid import UUID

from ninja import Field, Query, Router, Schema, Status

from webapp.accounts.access import UserRequest
from webapp.annotations import intake, queue
from webapp.annotations.api import schemas
from webapp.annotations.api.schemas import AssignIn, FilterIn, ItemOut, ItemSummary, Page, WriteIn
from webapp.annotations.leases import item_for
from webapp.annotations.sheet import Text

router = Router()


class PageIn(FilterIn):
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0
    limit: Annotated[int, Field(ge=1, le=500)] = 50


class CasesIn(Schema):
    words: Annotated[Text, Field(max_length=200, description="In the title")] = ""
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


class OpenCase(Schema):
    id: UUID
    title: str
    files: dict[str, UUID]


@router.get("/review/items", response=Page)
def list_items(request: UserRequest, page: Query[PageIn]) -> Page:
    items = queue.listed(request.user, page.wanted)[page.offset : page.offset + page.limit]
    return Page(counts=queue.counts(request.user), items=list(map(schemas.summary, items)))


@router.get("/review/cases", response=list[OpenCase])
def list_open_cases(request: UserRequest, page: Query[CasesIn]) -> list[OpenCase]:
    """The footage that new items can be about: 50 cases at a time, the newest first."""
    found = intake.open_footage(request.user, page.words, page.offset)
    return [OpenCase(id=case.pk, title=case.title, files={f.name: f.pk for f in files}) for case, files in found]


@router.post("/review/items", response={201: list[ItemSummary]})
def write_items(request: UserRequest, body: WriteIn) -> Status[list[ItemSummary]]:
    items = intake.write(request.user, body.case, body.files, body.questions, body.drafted)
    return Status(201, list(map(schemas.summary, items)))


@router.post("/review/next", response={200: ItemOut, 204: None})
def take_next(request: UserRequest, wanted: Query[FilterIn]) -> Status[ItemOut | None]:
    """Lease the most useful item that you can work on. 204 means that there is none."""
    item = queue.take_next(request.user, wanted.wanted)
    return Status(200, schemas.in_full(item)) if item else Status(204, None)


@router.post("/review/items/{uuid:item_id}/take", response=ItemOut)
def take(request: UserRequest, item_id: UUID) -> ItemOut:
    """Lease it, or renew your lease. Go by the `id` of the answer, which may be that of a copy to do first."""
    return schemas.in_full(queue.take(item_for(request.user, item_id).pk, request.user))


@router.post("/review/items/{uuid:item_id}/skip", response=ItemSummary)
def skip(request: UserRequest, item_id: UUID) -> ItemSummary:
    return schemas.summary(queue.skip(item_for(request.user, item_id).pk, request.user))


@router.post("/review/items/{uuid:item_id}/assign", response=ItemSummary)
def assign(request: UserRequest, item_id: UUID, body: AssignIn) -> ItemSummary:
    return schemas.summary(queue.assign(item_for(request.user, item_id).pk, request.user, body.username))


@router.post("/review/items/{uuid:item_id}/drop", response=ItemSummary)
def drop(request: UserRequest, item_id: UUID) -> ItemSummary:
    return schemas.summary(queue.drop(item_for(request.user, item_id).pk, request.user))
