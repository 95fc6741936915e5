"""The list of cases, and the page on which one is investigated."""

from typing import get_args
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Prefetch, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.suggestions import SUGGESTED_QUESTIONS
from tool_runtime.media.limits import MAX_BYTES, MAX_DURATION_S
from tool_runtime.results import Hazard
from webapp.accounts.access import UserRequest, signed_in
from webapp.custody import log
from webapp.incidents import access
from webapp.incidents.by_hand.form import tool_groups
from webapp.incidents.forms import SearchForm, TitleForm
from webapp.incidents.live import Scene
from webapp.incidents.models import Case, Run, Step

PAGE_SIZE = 50


@signed_in
def cases(request: UserRequest) -> HttpResponse:
    if not request.user.works_on_cases:
        return redirect("/review/")
    search = SearchForm(request.GET)
    words = search.cleaned_data["q"] if search.is_valid() else ""
    found = access.cases_of(request.user).filter(title__icontains=words).order_by("-updated_at")
    page = Paginator(found.values_list("pk", flat=True), PAGE_SIZE).get_page(request.GET.get("page"))
    # Only the page's own cases are looked into. In one query, Postgres would do that for every case before them too.
    latest = Run.objects.only("case", "question", "call", "state", "verdict")[:1]
    listed = (
        Case.objects.filter(pk__in=list(page))
        .annotate(file_count=Count("files"), has_incident=_has_incident())
        .select_related("owner", "hold")
        .prefetch_related(Prefetch("runs", latest, to_attr="latest_runs"))
        .order_by("-updated_at")
    )
    return render(request, "incidents/cases.html", {"page": page, "cases": listed, "words": words})


def _has_incident() -> Q:
    """A run that was cut short has no verdict, but the hazards that it had found still count."""
    hazards = Q(*(Q(result__findings__contains=[{"hazard": kind}]) for kind in get_args(Hazard)), _connector=Q.OR)
    cut_short = Step.objects.filter(run__case=OuterRef("pk"), run__state__in=(Run.State.FAILED, Run.State.CANCELLED))
    return Q(Exists(Run.objects.filter(case=OuterRef("pk"), verdict="incident"))) | Q(Exists(cut_short.filter(hazards)))


@require_POST
@signed_in
def open_case(request: UserRequest) -> HttpResponse:
    form = TitleForm(request.POST)
    if not form.is_valid():
        messages.error(request, f"Give the case a title of up to {Case.MAX_TITLE_CHARS} characters.")
        return redirect("cases")
    return redirect(access.open_case(request.user, form.cleaned_data["title"]))


@signed_in
def case(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = access.case_for(request.user, case_id)
    run = get_object_or_404(case.runs, pk=_uuid(request.GET["run"])) if "run" in request.GET else case.runs.first()
    log.record_case_view(request.user, case)
    context = {
        "case": case,
        "run": run,
        "live": Scene(case.pk).view(run.pk if run else None, None),
        "suggestions": SUGGESTED_QUESTIONS,
        "tool_groups": tool_groups(),
        "max_gb": MAX_BYTES // 10**9,
        "max_hours": MAX_DURATION_S // 3600,
    }
    return render(request, "incidents/case.html", context)


def _uuid(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise Http404 from None
