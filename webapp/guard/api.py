from typing import Annotated

from ninja import Field, Router, Schema

from webapp.accounts.access import UserRequest
from webapp.custody import log
from webapp.datasets.access import ADMINS
from webapp.guard import quotas
from webapp.guard.models import Quotas

Limit = Annotated[int, Field(ge=1, le=10**9)]

router = Router(tags=["Quotas"])


class QuotasIn(Schema):
    stored_gb: Limit | None = None
    open_runs: Limit | None = None
    open_searches: Limit | None = None
    open_exports: Limit | None = None
    requests_per_minute: Annotated[int, Field(ge=Quotas.LEAST_REQUESTS, le=10**9)] | None = None

    model_config = {"extra": "forbid"}


class QuotasOut(Schema):
    stored_gb: int
    open_runs: int
    open_searches: int
    open_exports: int
    requests_per_minute: int
    your_bytes: int = Field(description="What your uploads and exports take")

    @staticmethod
    def resolve_your_bytes(_: Quotas, context: dict[str, UserRequest]) -> int:
        return quotas.stored_bytes(context["request"].user)


@router.get("/quotas", response=QuotasOut)
def get_quotas(request: UserRequest) -> Quotas:
    """They hold for each person."""
    return Quotas.current()


@router.post("/quotas", response=QuotasOut, auth=ADMINS)
def set_quotas(request: UserRequest, body: QuotasIn) -> Quotas:
    """For admins. What is left out stays as it is."""
    given = body.model_dump(exclude_none=True)
    changed, _ = Quotas.objects.update_or_create(pk=True, defaults=given)
    log.record(request.user, "set quotas", None, **given)
    return changed
