from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.pagination import paginate

from webapp.accounts.access import UserRequest, require_admin
from webapp.incidents.access import cases_of
from webapp.watching import access, alerts, board, sources, views
from webapp.watching.models import Alert, Source, TakenFile
from webapp.watching.schemas import AlertOut, SavedSource, SourceOut, TakenFileOut
from webapp.watching.sources import SourceIn

router = Router(tags=["Watching"])


@router.get("/live/sources", response=list[SourceOut])
def list_sources(request: UserRequest) -> QuerySet[Source]:
    """The cameras and folders whose alerts you get. An admin sees all."""
    return access.sources_of(request.user)


@router.post("/live/sources", response={201: SavedSource})
def add_source(request: UserRequest, body: SourceIn) -> Status[dict[str, object]]:
    require_admin(request.user)
    source = Source()
    return Status(201, {"webhook_secret": sources.save(source, body, request.user), "source": source})


@router.get("/live/sources/{uuid:source_id}", response=SourceOut)
def get_source(request: UserRequest, source_id: UUID) -> Source:
    return access.source_for(request.user, source_id)


@router.put("/live/sources/{uuid:source_id}", response=SavedSource)
def change_source(request: UserRequest, source_id: UUID, body: SourceIn) -> dict[str, object]:
    source = access.source_to_change(request.user, source_id)
    return {"webhook_secret": sources.save(source, body, request.user), "source": source}


@router.delete("/live/sources/{uuid:source_id}", response={204: None})
def delete_source(request: UserRequest, source_id: UUID) -> Status[None]:
    sources.delete(access.source_to_change(request.user, source_id), request.user)
    return Status(204, None)


@router.post("/live/sources/{uuid:source_id}/pause", response=SourceOut)
def pause_source(request: UserRequest, source_id: UUID) -> Source:
    sources.set_enabled(source := access.source_to_change(request.user, source_id), False, request.user)
    return source


@router.post("/live/sources/{uuid:source_id}/resume", response=SourceOut)
def resume_source(request: UserRequest, source_id: UUID) -> Source:
    sources.set_enabled(source := access.source_to_change(request.user, source_id), True, request.user)
    return source


@router.get("/live/sources/{uuid:source_id}/picture")
def latest_picture(request: UserRequest, source_id: UUID) -> HttpResponseBase:
    """A JPEG."""
    return views.picture(request, source_id)


@router.get("/live/sources/{uuid:source_id}/files", response=list[TakenFileOut])
@paginate
def list_taken_files(request: UserRequest, source_id: UUID) -> QuerySet[TakenFile]:
    """What a folder's watch has taken, the latest first."""
    return access.source_for(request.user, source_id).taken.all()


def _alerts(request: UserRequest) -> QuerySet[Alert]:
    own = Subquery(cases_of(request.user).filter(pk=OuterRef("case")).values("pk"))
    return access.alerts_of(request.user).annotate(own_case_id=own)


@router.get("/live/alerts", response=list[AlertOut])
@paginate
def list_alerts(request: UserRequest, waiting: bool = False) -> QuerySet[Alert]:
    """The latest first. With `waiting`, only those that nobody has acknowledged."""
    found = board.with_details(_alerts(request))
    return found.filter(acknowledged_at=None) if waiting else found


@router.post("/live/alerts/{uuid:alert_id}/acknowledge", response=AlertOut)
def acknowledge_alert(request: UserRequest, alert_id: UUID) -> Alert:
    alerts.acknowledge(alert := get_object_or_404(_alerts(request), pk=alert_id), request.user)
    return alert
