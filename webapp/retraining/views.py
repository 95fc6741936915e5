"""The pages only show. They act through the API."""

import json

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from training.recipe import load_recipe, shipped_recipes
from webapp.accounts.access import UserRequest, admins_only
from webapp.datasets.models import Item, Version
from webapp.retraining import curves, promotion, registry, schedules, trainings
from webapp.retraining.models import OPEN_STATES, Comparison, Policy, Schedule, Switch, Training
from webapp.retraining.plans import IN_SERVICE, Plan

A_PAGE = 25
MOST_SAMPLES = 4


@admins_only
def jobs(request: UserRequest) -> HttpResponse:
    rows = [(schedule, schedules.approvals_for(schedule)) for schedule in Schedule.objects.all()]
    listed = Training.objects.select_related("policy", "version", "asked_by", "start_from")
    context = {
        "page": Paginator(listed, A_PAGE).get_page(request.GET.get("page")),
        "schedules": rows,
        "busy": any(schedule.enabled for schedule, _ in rows)
        or Training.objects.filter(state__in=OPEN_STATES).exists(),
    }
    return render(request, "retraining/jobs.html", context)


@admins_only
def new_job(request: UserRequest) -> HttpResponse:
    context = {
        "plan": Plan(),
        "recipes": [(name, load_recipe(name)) for name in shipped_recipes()],
        "starts": [policy for policy in registry.listed() if registry.folder_of(policy)],
        "start_from": request.GET.get("from"),
        "in_service": IN_SERVICE,
        "versions": Version.objects.filter(state=Version.State.DONE)[:A_PAGE],
        "pool": Item.objects.count(),
        "every": schedules.EVERY,
    }
    return render(request, "retraining/new.html", context)


@admins_only
def job(request: UserRequest, number: int) -> HttpResponse:
    training = get_object_or_404(Training, pk=number)
    progress, recipe = trainings.progress_of(training), Plan(**training.plan).resolved_recipe()
    comparison = training.policy.comparisons.defer("result").first() if training.policy else None
    context = {
        "training": training,
        "recipe": recipe,
        "stages": curves.stages_of(progress, {"sft": recipe.sft.steps, "grpo": recipe.grpo.steps}),
        "seconds_left": curves.seconds_left(training, progress),
        "samples": [(line.step, sample) for line in reversed(progress) for sample in line.samples][:MOST_SAMPLES],
        "comparison": comparison,
        "busy": training.is_open or (comparison and comparison.is_open),
    }
    return render(request, "retraining/job.html", context)


def _service() -> dict[str, object]:
    return {
        "serving": registry.in_service(),
        "rollback_to": promotion.rollback_target(),
        "switch": Switch.objects.first(),
        "busy": any(kind.objects.filter(state__in=OPEN_STATES).exists() for kind in (Switch, Comparison)),
    }


@admins_only
def policies(request: UserRequest) -> HttpResponse:
    serving = registry.in_service()
    listed = sorted(registry.listed(), key=lambda policy: policy != serving)
    switches = Switch.objects.select_related("policy", "replaced", "asked_by")
    context = {
        "rows": [
            (policy, registry.training_of(policy), policy.comparisons.defer("result").first()) for policy in listed
        ],
        "page": Paginator(switches, A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "retraining/policies.html", context | _service())


@admins_only
def policy(request: UserRequest, number: int) -> HttpResponse:
    shown = get_object_or_404(Policy, pk=number)
    card = registry.training_of(shown)
    context = {
        "policy": shown,
        "is_listed": registry.listed().filter(pk=number).exists(),
        "has_weights": registry.folder_of(shown) is not None,
        "card": card and json.dumps(card, indent=2, ensure_ascii=False),
        "by_kind": sorted(shown.scores["by_kind"].items(), key=lambda row: row[0] == "all") if shown.scores else [],
        "objection": promotion.objection(shown),
        "comparisons": shown.comparisons.defer("result")[:A_PAGE],
        "questions": Plan().questions,
    }
    return render(request, "retraining/policy.html", context | _service())


@admins_only
def comparison(request: UserRequest, number: int) -> HttpResponse:
    shown = get_object_or_404(Comparison, pk=number)
    context = {
        "comparison": shown,
        "result": shown.result,
        "policy": shown.candidate,
        "is_listed": not shown.candidate.retired and shown == promotion.deciding(shown.candidate),
        "objection": promotion.objection(shown.candidate),
        "progress": promotion.progress_of(shown),
        "page": Paginator(shown.result["differences"] if shown.result else [], A_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "retraining/comparison.html", context | _service())
