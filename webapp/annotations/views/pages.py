"""The queue, new items, the dashboard, and a case's own page about review."""

from uuid import UUID

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from pydantic import ValidationError

from webapp.accounts.access import UserRequest, signed_in
from webapp.annotations import dashboard, intake, leases, queue
from webapp.annotations.api.schemas import FilterIn
from webapp.annotations.models import Item, Opening, Rules
from webapp.incidents.access import case_for
from webapp.incidents.forms import SearchForm

PAGE_SIZE = 50
PERIODS = (7, 30, 90, dashboard.MOST_DAYS)
TABS = {
    Item.State.OPEN: "To correct",
    Item.State.SUBMITTED: "To approve",
    Item.State.APPROVED: "Approved",
    Item.State.PREPARING: "Being prepared",
    Item.State.COMPARED: "Compared",
    Item.State.DROPPED: "Dropped",
}


@signed_in
def review(request: UserRequest) -> HttpResponse:
    counts, rules = queue.counts(request.user), Rules.current()
    busiest = Item.State.SUBMITTED if counts["submitted"] and not counts["open"] else Item.State.OPEN
    try:
        chosen = FilterIn.model_validate({"state": busiest, **request.GET.dict()})
    except ValidationError:
        raise BadRequest("The queue has no such filter.") from None
    page = Paginator(queue.listed(request.user, chosen.wanted), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "chosen": chosen,
        "page": page,
        "rows": [(item, queue.why_not(item, request.user, rules)) for item in page],
        "tabs": [(state, label, counts[state]) for state, label in TABS.items()],
        "reasons": [(reason.name.lower(), reason.label) for reason in Item.Reason],
        "reviewers": list(leases.reviewers()) if request.user.is_admin else [],
        "alone": rules.second_person and leases.reviewers().count() == 1,
    }
    return render(request, "annotations/queue.html", context)


@signed_in
def new(request: UserRequest) -> HttpResponse:
    words = search.cleaned_data["q"] if (search := SearchForm(request.GET)).is_valid() else ""
    cases = intake.open_footage(request.user, words)
    context = {
        "cases": cases,
        "words": words,
        "is_cut": len(cases) == intake.MOST_CASES_LISTED,
        "most": intake.MOST_QUESTIONS,
    }
    return render(request, "annotations/new.html", context)


@signed_in
def quality(request: UserRequest) -> HttpResponse:
    days = next((period for period in PERIODS if str(period) == request.GET.get("days")), 30)
    figures = dashboard.quality(request.user, days)
    context = {
        "quality": figures,
        "days": days,
        "periods": PERIODS,
        "peak": max(max(day.submitted, day.approved) for day in figures.days),
        "rules": Rules.current(),
    }
    return render(request, "annotations/quality.html", context)


@signed_in
def case_review(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    items = case.review_items.filter(original=None, withdrawn=False).defer(*queue.BULKY).order_by("-created_at")
    context = {
        "case": case,
        "is_open": Opening.objects.filter(case=case).exists(),
        "page": Paginator(items, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "annotations/case.html", context)
