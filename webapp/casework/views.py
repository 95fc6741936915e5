"""The pages for search, cameras and subjects. Their scripts make every change through the API."""

from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest, PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from analysis.clocks.clock import zone_names
from webapp import health
from webapp.accounts.access import UserRequest, signed_in
from webapp.casework import indexing, results, searches, subjects
from webapp.casework.models import Subject
from webapp.incidents.access import case_for, cases_of
from webapp.incidents.changes import Conflict
from webapp.incidents.models import Case, File

MOST_CASES_LISTED = 200
PAGE_SUBJECTS = 10
WAIT_S = 1.0


class ShowingForm(forms.Form):
    case = forms.UUIDField(required=False)
    order = forms.ChoiceField(choices=[("likeness", "Likeness"), ("time", "Time")], required=False)
    most = forms.IntegerField(min_value=1, max_value=results.MOST_RESULTS, required=False)


def _showing(request: UserRequest) -> ShowingForm:
    if not request.user.works_on_cases:
        raise PermissionDenied("Only analysts and admins can search.")
    if not (form := ShowingForm(request.GET)).is_valid():
        raise BadRequest(form.errors.as_text())
    return form


def _search_form(request: UserRequest, case: Case | None) -> dict[str, object]:
    recent = cases_of(request.user).order_by("-updated_at")[:MOST_CASES_LISTED]
    return {"case": case, "cases": list(dict.fromkeys([*filter(None, [case]), *recent]))}


@signed_in
def search_page(request: UserRequest) -> HttpResponse:
    case_id = _showing(request).cleaned_data["case"]
    case = case_for(request.user, case_id) if case_id else None
    return render(request, "casework/search.html", _search_form(request, case) | {"scope": case})


@signed_in
def results_page(request: UserRequest, search_id: UUID) -> HttpResponse:
    search, showing = searches.search_for(request.user, search_id), _showing(request).cleaned_data
    order: results.Order = showing["order"] or "likeness"
    most = showing["most"] or results.USUAL_RESULTS
    try:
        found = searches.outcome(search, order, most, WAIT_S)
    except Conflict as conflict:
        found, search.error = None, str(conflict)
    home = case_for(request.user, home_id) if (home_id := searches.home_of(search)) else None
    pending = {"indexing", "arriving"} & found.coverage.counts.keys() if found else not search.error
    context = {
        "search": search,
        "scope": search.case,
        "found": found,
        "order": order,
        "more": min(4 * most, results.MOST_RESULTS) if most < results.MOST_RESULTS else None,
        "pending": bool(pending),
        "worker_down": pending and health.process_states().get(indexing.QUEUE) != "up",
        "subjects": Subject.objects.filter(case=home),
        "pinned_to": search.subjects.filter(case=home).first(),
    }
    return render(request, "casework/search.html", _search_form(request, home) | context)


@signed_in
def cameras_page(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    files = case.files.select_related("recording").exclude(state__in=(File.State.REFUSED, File.State.FAILED))
    videos = [file for file in files if not file.is_picture]
    return render(request, "casework/cameras.html", {"case": case, "videos": videos, "zones": zone_names()})


@signed_in
def subjects_page(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    listed = list(case.subjects.all())
    places = {str(subject.pk): place for place, subject in enumerate(listed)}
    linked_page = 1 + places.get(request.GET.get("subject", ""), 0) // PAGE_SUBJECTS
    page = Paginator(listed, PAGE_SUBJECTS).get_page(request.GET.get("page", linked_page))
    context = {"case": case, "page": page, "followed": subjects.followed_in(case, page)}
    return render(request, "casework/subjects.html", context)
