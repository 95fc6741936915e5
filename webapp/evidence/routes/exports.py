from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from webapp.accounts.access import UserRequest
from webapp.custody import log
from webapp.evidence import exports
from webapp.evidence.bundle import keys
from webapp.evidence.models import Export
from webapp.evidence.plan import Clip, Plan
from webapp.guard import quotas
from webapp.incidents import jobs
from webapp.incidents.access import case_for
from webapp.incidents.changes import Conflict
from webapp.ranges import ranged_response
from webapp.storage.keys import key_of
from webapp.storage.store import store

router = Router(tags=["Evidence"])


class ExportIn(Schema):
    kind: Export.Kind = Field(description="A `preview` is the redacted clips alone, and replaces the one before")
    redacted: bool = False
    remarks: str = Field("", max_length=Export.MAX_REMARKS_CHARS, description="For the summary")

    model_config = {"extra": "forbid"}  # a misspelt `redacted` must not hand out the originals


class ClipOut(Schema):
    file_id: UUID
    file: str
    span: tuple[float, float]


class ExportOut(Schema):
    id: UUID
    kind: Export.Kind
    redacted: bool
    state: Export.State
    percent: int
    error: str
    warnings: list[str]
    size_bytes: int
    sha256: str
    created_at: datetime
    clips: list[ClipOut]

    @staticmethod
    def resolve_clips(export: Export) -> list[Clip]:
        return Plan.model_validate(export.plan).clips


def _export_for(request: UserRequest, case_id: UUID, export_id: UUID) -> Export:
    return get_object_or_404(case_for(request.user, case_id).exports.defer("dossier"), pk=export_id)


@router.get("/cases/{uuid:case_id}/exports", response=list[ExportOut])
def list_exports(request: UserRequest, case_id: UUID) -> QuerySet[Export]:
    return case_for(request.user, case_id).exports.defer("dossier")


@router.post("/cases/{uuid:case_id}/exports", response={201: ExportOut})
def begin_export(request: UserRequest, case_id: UUID, body: ExportIn) -> Status[Export]:
    """Of the case as it stands now. Poll until `state` is `done` or `failed`."""
    case = case_for(request.user, case_id)
    with quotas.admitting_export(request.user, body.kind):
        return Status(201, exports.begin(case, request.user, body.kind, body.redacted, body.remarks))


@router.get("/cases/{uuid:case_id}/exports/{uuid:export_id}", response=ExportOut)
def get_export(request: UserRequest, case_id: UUID, export_id: UUID) -> Export:
    return _export_for(request, case_id, export_id)


@router.delete("/cases/{uuid:case_id}/exports/{uuid:export_id}", response={204: None})
def remove_export(request: UserRequest, case_id: UUID, export_id: UUID) -> Status[None]:
    """One that is under way is cancelled."""
    exports.remove(_export_for(request, case_id, export_id), request.user)
    return Status(204, None)


@router.get("/cases/{uuid:case_id}/exports/{uuid:export_id}/download")
def download_export(request: UserRequest, case_id: UUID, export_id: UUID) -> HttpResponseBase:
    export = _export_for(request, case_id, export_id)
    if export.state != Export.State.DONE:
        raise Conflict(f"This export is {export.state}.")
    if not store().find(key_of(export.path)):
        raise Http404
    log.record_once(request.user, "download export", case_id, export.pk, sha256=export.sha256)
    jobs.release_connection()
    response = ranged_response(request, export.path, "application/pdf" if export.kind == "pdf" else "application/zip")
    response["Content-Disposition"] = f'attachment; filename="{export.file_name}"'
    return response


@router.get("/cases/{uuid:case_id}/exports/{uuid:export_id}/clips/{int:place}")
def preview_clip(request: UserRequest, case_id: UUID, export_id: UUID, place: int) -> HttpResponseBase:
    """One of a preview's `clips`, counted from 0."""
    export = _export_for(request, case_id, export_id)
    clips = Plan.model_validate(export.plan).clips
    if place >= len(clips) or not store().find(key_of(path := export.path / clips[place].name)):
        raise Http404
    log.record_view(request.user, export.case.files.get(pk=clips[place].file_id))
    jobs.release_connection()
    return ranged_response(request, path, "video/mp4" if path.suffix == ".mp4" else "image/jpeg")


@router.get("/public-key")
def public_key(request: UserRequest) -> HttpResponse:
    """What `vto verify` checks this site's bundles against. Give it to recipients apart from the bundle."""
    headers = {"Content-Disposition": 'attachment; filename="site-key.pem"'}
    return HttpResponse(keys.public_pem(keys.site_key().public_key()), "application/x-pem-file", headers=headers)
