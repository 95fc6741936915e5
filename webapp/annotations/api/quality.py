"""The dashboard's figures, and the site's rules for review."""

from typing import Annotated

from django.core.exceptions import PermissionDenied
from ninja import Field, Query, Router, Schema

from webapp.accounts.access import UserRequest
from webapp.annotations import dashboard
from webapp.annotations.leases import items_for
from webapp.annotations.models import Rules
from webapp.custody import log

router = Router()
Percent = Annotated[int, Field(ge=0, le=100)]


class Period(Schema):
    days: Annotated[int, Field(ge=1, le=dashboard.MOST_DAYS)] = 30


class RulesOut(Schema):
    second_person: bool
    lease_minutes: int
    sample_percent: int
    double_percent: int
    gold_percent: int


class RulesIn(Schema):
    second_person: bool | None = Field(None, description="If false, a submission is approved at once, and marked so")
    lease_minutes: Annotated[int, Field(ge=1, le=24 * 60)] | None = None
    sample_percent: Percent | None = Field(None, description="Of the runs that show no other reason for review")
    double_percent: Percent | None = Field(None, description="Of the items, which a second annotator does too")
    gold_percent: Percent | None = Field(None, description="Of the items handed out, which are gold")


@router.get("/review/quality", response=dashboard.Quality)
def get_quality(request: UserRequest, period: Query[Period]) -> dashboard.Quality:
    return dashboard.quality(request.user, period.days)


@router.get("/review/rules", response=RulesOut)
def get_rules(request: UserRequest) -> Rules:
    items_for(request.user)
    return Rules.current()


@router.post("/review/rules", response=RulesOut)
def set_rules(request: UserRequest, body: RulesIn) -> Rules:
    """What is left out stays as it is."""
    items_for(request.user)
    if not request.user.is_admin:
        raise PermissionDenied("Only an admin can change the rules for review.")
    given = body.model_dump(exclude_none=True)
    rules, _ = Rules.objects.update_or_create(pk=1, defaults=given)
    log.record(request.user, "set review rules", None, **given)
    return rules
