"""The pages of findings and of exports. They make their changes through the API."""

from collections import Counter
from typing import get_args
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from tool_runtime.results import Hazard
from webapp.accounts.access import UserRequest, signed_in
from webapp.casework.models import Sighting
from webapp.custody import log
from webapp.evidence.bundle import keys
from webapp.evidence.dossier import contents_of
from webapp.evidence.findings import Standing, findings_of
from webapp.evidence.models import DrawnBox, Export
from webapp.evidence.plan import Plan, redacted_plan, redaction_of
from webapp.incidents.access import case_for
from webapp.incidents.models import Case, File

PAGE_SIZE = 30


@signed_in
def findings(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    log.record_case_view(request.user, case)
    found, standing, run = findings_of(case), request.GET.get("standing"), request.GET.get("run")
    of_run = [finding for finding in found if not run or str(finding.run_id) == run]
    shown = [finding for finding in of_run if not standing or finding.standing == standing]
    context = {
        "case": case,
        "page": Paginator(shown, PAGE_SIZE).get_page(request.GET.get("page")),
        "counts": {each: sum(finding.standing == each for finding in of_run) for each in get_args(Standing)},
        "total": len(of_run),
        "files": _ready_files(case),
        "hazards": get_args(Hazard),
        "members": [member for member in case.members.order_by("username") if member.works_on_cases],
        "may_hand_over": case.is_managed_by(request.user),
    }
    return render(request, "evidence/findings.html", context)


@signed_in
def exports(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    context = {
        "case": case,
        "exports": case.exports.exclude(kind=Export.Kind.PREVIEW).select_related("made_by").defer("dossier", "plan"),
        "fingerprint": keys.fingerprint(keys.site_key().public_key()),
    }
    return render(request, "evidence/exports.html", context)


@signed_in
def redaction(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    chosen, plan = redaction_of(case), redacted_plan(case, contents_of(case))
    preview = case.exports.filter(kind=Export.Kind.PREVIEW).defer("dossier").first()
    previewed = Plan.model_validate(preview.plan) if preview else None
    confirmed = Sighting.objects.filter(subject__case=case, state=Sighting.State.CONFIRMED, box__isnull=False)
    shown = Counter(confirmed.values_list("subject", flat=True))
    context = {
        "case": case,
        "files": _ready_files(case),
        "chosen": chosen,
        "subjects": [(each, shown[each.pk], str(each.pk) in chosen.subjects) for each in case.subjects.all()],
        "boxes": DrawnBox.objects.filter(file__case=case).select_related("file").defer("file__first_look"),
        "plan": plan,
        "preview": preview,
        "clips": previewed.clips if preview and previewed and preview.state == Export.State.DONE else [],
        "is_stale": previewed is not None and previewed != plan,
    }
    return render(request, "evidence/redaction.html", context)


def _ready_files(case: Case) -> dict[str, File]:
    return {file.name: file for file in case.files.filter(state=File.State.READY)}
