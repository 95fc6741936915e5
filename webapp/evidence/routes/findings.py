import hashlib
from typing import Annotated
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from tool_runtime.errors import InputError
from tool_runtime.results import Box, Hazard
from webapp.accounts.access import UserRequest
from webapp.custody import log
from webapp.evidence import reviewing
from webapp.evidence.dossier import dossier_of
from webapp.evidence.findings import CaseFinding, finding_in, findings_of
from webapp.evidence.models import Review
from webapp.evidence.spreadsheet import findings_csv
from webapp.incidents.access import case_for
from webapp.incidents.models import Case
from webapp.incidents.text import SOME_TEXT

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Note = Annotated[str, Field(max_length=Review.MAX_NOTE_CHARS)]

router = Router(tags=["Evidence"])


class ReviewIn(Schema):
    decision: Review.Decision | None = None
    start_s: Seconds | None = Field(None, description="With `end_s`, it corrects the time")
    end_s: Seconds | None = None
    note: Note | None = None


class FindingIn(Schema):
    file_id: UUID
    label: str = Field(max_length=100, pattern=SOME_TEXT)
    hazard: Hazard | None = None
    start_s: Seconds
    end_s: Seconds
    at_s: Seconds | None = Field(None, description="The key frame, which the box belongs to. The middle by default")
    box: Box | None = None
    note: Note = ""


@router.get("/cases/{uuid:case_id}/findings", response=list[CaseFinding])
def list_findings(request: UserRequest, case_id: UUID) -> list[CaseFinding]:
    """From runs, from analysts, and the sightings of subjects, in order of time. Dismissed ones stay listed."""
    case = case_for(request.user, case_id)
    log.record_case_view(request.user, case)
    return findings_of(case)


@router.post("/cases/{uuid:case_id}/findings", response={201: CaseFinding})
def add_finding(request: UserRequest, case_id: UUID, body: FindingIn) -> Status[CaseFinding]:
    case = case_for(request.user, case_id)
    file, span = get_object_or_404(case.files, pk=body.file_id), (body.start_s, body.end_s)
    at_s = sum(span) / 2 if body.at_s is None else body.at_s
    added = reviewing.add(file, request.user, body.label, body.hazard, span, at_s, body.box, body.note)
    return Status(201, finding_in(case, added))


@router.patch("/cases/{uuid:case_id}/findings/{uuid:finding_id}", response=CaseFinding)
def review_finding(request: UserRequest, case_id: UUID, finding_id: UUID, body: ReviewIn) -> CaseFinding:
    """What you leave out stays as it is. The run that made the finding never changes."""
    case = case_for(request.user, case_id)
    span = None if body.start_s is None or body.end_s is None else (body.start_s, body.end_s)
    if span is None and (body.start_s, body.end_s) != (None, None):
        raise InputError("give both start_s and end_s")
    reviewing.review(case, request.user, finding_id, body.decision, span, body.note)
    return finding_in(case, finding_id)


@router.get("/cases/{uuid:case_id}/findings.csv")
def export_csv(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    return _exported(request, case, findings_csv(findings_of(case)), "csv", "text/csv; charset=utf-8")


@router.get("/cases/{uuid:case_id}/findings.json")
def export_json(request: UserRequest, case_id: UUID) -> HttpResponse:
    """The findings, with the case's files, its questions and what was not examined."""
    case = case_for(request.user, case_id)
    content = dossier_of(case, request.user).model_dump_json(indent=2).encode()
    return _exported(request, case, content, "json", "application/json")


def _exported(request: UserRequest, case: Case, content: bytes, suffix: str, content_type: str) -> HttpResponse:
    log.record(request.user, "export", case.pk, format=suffix, sha256=hashlib.sha256(content).hexdigest())
    name = f"case-{case.pk.hex[:8]}-findings.{suffix}"
    return HttpResponse(content, content_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})
