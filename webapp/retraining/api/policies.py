from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from webapp.accounts.access import Session, Token, UserRequest
from webapp.datasets.access import ADMINS
from webapp.retraining import lifecycle, promotion, registry
from webapp.retraining.api.trainings import WorkOut
from webapp.retraining.models import Comparison, Policy, Switch
from webapp.retraining.plans import QUESTIONS, Name, Questions, Text

router = Router(auth=ADMINS)


class PolicyIn(Schema):
    name: Name
    spec: Text = Field(description="An endpoint's URL, or the full path of a model's folder on the server")
    model: Text | None = Field(None, description="Which of an endpoint's models. Without it, the first")
    sees: bool = Field(False, description="Whether an endpoint is sent pictures")
    brief: bool = Field(False, description="Whether an endpoint's model was tuned on the short prompt")


class PolicyChange(Schema):
    offered: bool | None = Field(None, description="Whether analysts may choose it")
    served_at: Text | None = Field(None, description="The URL of a vLLM server to run this folder, or `worker`")


class PolicyOut(Schema):
    id: int
    name: str
    kind: Policy.Kind
    spec: str
    served_at: str
    offered: bool
    in_service: bool
    training: dict[str, Any] = Field(description="Its data, recipe and judge, from its card")
    scores: dict[str, Any] | None = Field(description="From its latest comparison")
    objection: str | None = Field(description="Why it cannot be promoted without an override")

    @staticmethod
    def resolve_in_service(policy: Policy) -> bool:
        return policy == registry.in_service()

    @staticmethod
    def resolve_training(policy: Policy) -> dict[str, Any]:
        return registry.training_of(policy)

    @staticmethod
    def resolve_objection(policy: Policy) -> str | None:
        return None if policy == registry.in_service() else promotion.objection(policy)


class ComparisonIn(Schema):
    questions: Questions = QUESTIONS
    promote: bool = Field(False, description="Whether to promote it as soon as it passes")


class ComparisonSummary(WorkOut):
    candidate_id: int
    incumbent_id: int
    version_id: int | None
    questions: int
    passed: bool | None


class ComparisonOut(ComparisonSummary):
    progress: dict[str, int] | None
    result: dict[str, Any] | None = Field(description="The reasons, the measures, and the differences side by side")

    @staticmethod
    def resolve_progress(comparison: Comparison) -> dict[str, int] | None:
        return promotion.progress_of(comparison)


class Reason(Schema):
    reason: Text | None = None


class SwitchOut(WorkOut):
    action: Switch.Action
    policy_id: int | None = Field(description="None is the site's default")
    replaced_id: int
    comparison_id: int | None
    reason: str
    by: str | None = Field(None, alias="asked_by.username")


def _policy(number: int) -> Policy:
    return get_object_or_404(registry.listed(), pk=number)


@router.get("/policies/choices", response=list[str], auth=[Token(), Session()])
def policy_choices(request: UserRequest) -> list[str]:
    """The policies that a question may name, the one in service first."""
    if not request.user.works_on_cases:
        raise PermissionDenied("Only analysts and admins can ask.")
    return [policy.name for policy in registry.choices()]


@router.get("/policies", response=list[PolicyOut])
def list_policies(request: UserRequest) -> QuerySet[Policy]:
    return registry.listed()


@router.post("/policies", response={201: PolicyOut})
def register_policy(request: UserRequest, body: PolicyIn) -> Status[Policy]:
    return Status(201, registry.register(body.name, body.spec.strip(), body.model, body.sees, body.brief))


@router.get("/policies/{int:number}", response=PolicyOut)
def get_policy(request: UserRequest, number: int) -> Policy:
    return _policy(number)


@router.patch("/policies/{int:number}", response=PolicyOut)
def change_policy(request: UserRequest, number: int, body: PolicyChange) -> Policy:
    promotion.change(policy := _policy(number), body.offered, "" if body.served_at == "worker" else body.served_at)
    return policy


@router.delete("/policies/{int:number}", response={204: None})
def retire_policy(request: UserRequest, number: int) -> Status[None]:
    promotion.retire(_policy(number))
    return Status(204, None)


@router.post("/policies/{int:number}/comparisons", response={201: ComparisonOut})
def compare_policy(request: UserRequest, number: int, body: ComparisonIn) -> Status[Comparison]:
    """With the policy in service, on the sandbox's test split and the latest version's."""
    return Status(201, promotion.compare(_policy(number), request.user, body.questions, body.promote))


@router.get("/policies/{int:number}/comparisons", response=list[ComparisonSummary])
def list_comparisons(request: UserRequest, number: int) -> QuerySet[Comparison]:
    return _policy(number).comparisons.defer("result")


@router.get("/policies/comparisons/{int:number}", response=ComparisonOut)
def get_comparison(request: UserRequest, number: int) -> Comparison:
    return get_object_or_404(Comparison, pk=number)


@router.post("/policies/comparisons/{int:number}/cancel", response=ComparisonOut)
def cancel_comparison(request: UserRequest, number: int) -> Comparison:
    lifecycle.cancel(comparison := get_object_or_404(Comparison, pk=number))
    return comparison


@router.post("/policies/{int:number}/promote", response={202: SwitchOut})
def promote_policy(request: UserRequest, number: int, body: Reason) -> Status[Switch]:
    """A 409 unless the gate passed it. A `reason` overrides the gate. It is in service once the switch is `done`."""
    return Status(202, promotion.promote(_policy(number), request.user, body.reason))


@router.post("/policies/{int:number}/rollback", response=SwitchOut)
def roll_back_policy(request: UserRequest, number: int, body: Reason) -> Switch:
    """Take this policy out of service at once, and restore the one before it."""
    return promotion.roll_back(_policy(number), request.user, body.reason or "")


@router.get("/policies/switches", response=list[SwitchOut])
def list_switches(request: UserRequest) -> QuerySet[Switch]:
    """Every promotion, override and rollback, the latest first."""
    return Switch.objects.select_related("asked_by")
