"""A case's log, hold and deletion; and for admins, retention and the whole log. Changes go through the API."""

from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from webapp.accounts.access import UserRequest, admins_only, signed_in
from webapp.custody import audit, retention
from webapp.custody.models import Entry, Erasure, Hold, Retention
from webapp.incidents.access import case_for

PAGE_SIZE = 100


@signed_in
def case_custody(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    context = {"case": case, "due_at": retention.due_at(case), "may_delete": case.is_managed_by(request.user)}
    return render(request, "custody/case.html", context | _log(request, audit.entries(case), whole_log=False))


@admins_only
def privacy(request: UserRequest) -> HttpResponse:
    context = {
        "rule": Retention.objects.first(),
        "most_days": Retention.MOST_DAYS,
        "held": Hold.objects.count(),
        "unerased": Erasure.objects.filter(done=False).count(),
        "check": audit.check() if "check" in request.GET else None,
    }
    return render(request, "custody/privacy.html", context | _log(request, audit.entries(), whole_log=True))


def _log(request: UserRequest, entries: QuerySet[Entry], whole_log: bool) -> dict[str, object]:
    """Entries are numbered without gaps, so no page needs those before it counted."""
    place = "number" if whole_log else "place"
    count = entries.values_list(place, flat=True).last() or 0
    page = Paginator(range(count, 0, -1), PAGE_SIZE).get_page(request.GET.get("page"))
    shown = entries.filter(**{f"{place}__in": list(page)}).reverse()
    return {"page": page, "lines": audit.lines(request.user, shown, whole_log=whole_log), "whole_log": whole_log}
