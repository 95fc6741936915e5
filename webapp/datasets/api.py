from datetime import datetime
from itertools import islice

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from training.datasets import seal
from training.datasets.card import Card
from training.datasets.lines import Split
from webapp.accounts.access import UserRequest
from webapp.custody import log
from webapp.datasets import pool, versions
from webapp.datasets.access import ADMINS
from webapp.datasets.models import Item, Version
from webapp.incidents.api.files import RAW_BODY

MOST_LISTED = 1000


router = Router(tags=["Datasets"], auth=ADMINS)


class FreezeIn(Schema):
    note: str = Field("", max_length=200, pattern=r"^[^\x00]*$")


class VersionOut(Schema):
    id: int
    note: str
    state: Version.State
    error: str
    sha256: str
    card: Card | None = Field(description="What it held when it was frozen")
    withdrawn: int
    created_at: datetime


class PoolOut(Schema):
    items: int
    imported: int


class Verified(Schema):
    sha256: str
    items: int
    withdrawn: int


@router.get("/datasets/pool", response=PoolOut)
def get_pool(request: UserRequest) -> PoolOut:
    """What the next freeze would read."""
    return PoolOut(items=Item.objects.count(), imported=Item.objects.filter(imported=True).count())


@router.api_operation(
    ["PUT", "PATCH"],
    "/datasets/pool",
    response={200: pool.ImportReport, 422: pool.ImportReport},
    openapi_extra=RAW_BODY,
)
def import_lines(request: UserRequest) -> Status[pool.ImportReport]:
    """Add JSON Lines to the pool: all of them or none. PUT takes 2 GB and needs a token; PATCH takes 16 MiB."""
    report = pool.import_lines(request, request.user)
    return Status(200 if report.added + report.replaced + report.unchanged else 422, report)


@router.delete("/datasets/pool/imported", response={204: None})
def remove_imported(request: UserRequest) -> Status[None]:
    """Take every imported item out of the pool. Versions that hold them keep them."""
    removed, _ = Item.objects.filter(imported=True).delete()
    log.record(request.user, "delete imported items", None, items=removed)
    return Status(204, None)


@router.post("/datasets/withdrawals/retry", response={204: None})
def retry_withdrawals(request: UserRequest) -> Status[None]:
    """After a withdrawal has failed, as on a full disk."""
    pool.retry_withdrawals()
    return Status(204, None)


@router.post("/datasets", response={201: VersionOut})
def freeze(request: UserRequest, body: FreezeIn) -> Status[Version]:
    """Poll until `state` is `done` or `failed`."""
    return Status(201, versions.freeze(request.user, body.note))


@router.get("/datasets", response=list[VersionOut])
def list_versions(request: UserRequest) -> QuerySet[Version]:
    return Version.objects.all()


@router.get("/datasets/{int:number}", response=VersionOut)
def get_version(request: UserRequest, number: int) -> Version:
    return get_object_or_404(Version, pk=number)


@router.get("/datasets/{int:number}/export", url_name="export-dataset")
def export(request: UserRequest, number: int, split: Split | None = None) -> HttpResponseBase:
    """JSON Lines: one split, or all three."""
    return versions.export(get_object_or_404(Version, pk=number), split, request.user)


@router.get("/datasets/{int:number}/left-out", response=list[seal.LeftOut])
def left_out(request: UserRequest, number: int, offset: int = 0) -> list[seal.LeftOut]:
    """The items that would have joined two sides, 1,000 at a time."""
    return list(islice(seal.left_out(_frozen(number).fetched()), *_page(offset)))


@router.get("/datasets/{int:number}/withdrawn", response=list[seal.Withdrawn])
def withdrawn(request: UserRequest, number: int, offset: int = 0) -> list[seal.Withdrawn]:
    """The items that have left since it was frozen, 1,000 at a time."""
    return list(islice(seal.withdrawn(_frozen(number).fetched()), *_page(offset)))


@router.post("/datasets/{int:number}/verify", response=Verified)
def verify(request: UserRequest, number: int) -> Verified:
    """Check every line against the hash. A 422 names the first fault."""
    version = _frozen(number)
    return Verified(sha256=version.sha256, items=versions.verify(version), withdrawn=version.withdrawn)


def _frozen(number: int) -> Version:
    return get_object_or_404(Version, pk=number, state=Version.State.DONE)


def _page(offset: int) -> tuple[int, int]:
    start = min(max(offset, 0), 2**31)
    return start, start + MOST_LISTED
