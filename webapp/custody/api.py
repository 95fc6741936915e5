from typing import Annotated
from uuid import UUID

from ninja import Field, Query, Router, Schema, Status

from webapp.accounts.access import UserRequest, require_admin
from webapp.custody import audit, deletion, retention
from webapp.custody.models import Hold, Retention
from webapp.incidents.access import case_for
from webapp.incidents.text import SOME_TEXT

MOST_LINES = 500

router = Router(tags=["Custody"])


class HoldIn(Schema):
    reason: str = Field(max_length=Hold.MAX_REASON_CHARS, pattern=SOME_TEXT)


class RuleIn(Schema):
    days: int | None = Field(ge=1, le=Retention.MOST_DAYS, description="Since a case last changed. Null keeps all")
    closed_only: bool = True


class RuleOut(RuleIn):
    expired_cases: int = Field(description="How many are deleted within the hour under this rule")


class After(Schema):
    after: int = Field(0, ge=0, lt=2**63, description=f"The last `number` that you have. Up to {MOST_LINES} follow")


def _described(days: int | None, closed_only: bool) -> RuleOut:
    count = retention.expired(Retention(days=days, closed_only=closed_only)).count() if days else 0
    return RuleOut(days=days, closed_only=closed_only, expired_cases=count)


@router.get("/cases/{uuid:case_id}/custody", response=list[audit.Line])
def case_log(request: UserRequest, case_id: UUID, page: Query[After]) -> list[audit.Line]:
    found = audit.entries(case_for(request.user, case_id)).filter(place__gt=page.after)
    return audit.lines(request.user, found[:MOST_LINES], whole_log=False)


@router.post("/cases/{uuid:case_id}/hold", response={204: None})
def place_hold(request: UserRequest, case_id: UUID, body: HoldIn) -> Status[None]:
    deletion.place_hold(case_for(request.user, case_id), request.user, body.reason)
    return Status(204, None)


@router.delete("/cases/{uuid:case_id}/hold", response={204: None})
def lift_hold(request: UserRequest, case_id: UUID) -> Status[None]:
    """For admins among the members."""
    deletion.lift_hold(case_for(request.user, case_id), request.user)
    return Status(204, None)


@router.get("/custody/log", response=list[audit.Line])
def whole_log(request: UserRequest, page: Query[After]) -> list[audit.Line]:
    """For admins. A case's entries have their `detail` only for its members."""
    require_admin(request.user)
    return audit.lines(request.user, audit.entries().filter(number__gt=page.after)[:MOST_LINES], whole_log=True)


@router.get("/custody/check", response=audit.Check)
def check_log(request: UserRequest, known: Annotated[str, Field(pattern="^([0-9a-f]{64})?$")] = "") -> audit.Check:
    """For admins. `known` is a hash noted earlier, which must still be in the log."""
    require_admin(request.user)
    return audit.check(known)


@router.get("/custody/retention", response=RuleOut)
def get_retention(request: UserRequest) -> RuleOut:
    require_admin(request.user)
    rule = Retention.objects.first()
    return _described(rule.days, rule.closed_only) if rule else _described(None, True)


@router.post("/custody/retention", response=RuleOut)
def set_retention(request: UserRequest, body: RuleIn, dry_run: bool = False) -> RuleOut:
    """For admins. With `dry_run`, it only counts."""
    require_admin(request.user)
    if not dry_run:
        retention.set_rule(request.user, body.days, body.closed_only)
    return _described(body.days, body.closed_only)
