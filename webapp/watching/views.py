"""The Live pages."""

from contextlib import suppress
from datetime import datetime
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from tool_runtime.errors import InputError, Unavailable
from webapp.accounts.access import UserRequest, admins_only, signed_in
from webapp.custody import log
from webapp.storage.keys import key_of
from webapp.storage.store import store
from webapp.watching import access, board, sources
from webapp.watching.forms import SourceForm
from webapp.watching.models import Alert, Source

PAGE_ALERTS = 25
LATEST_FILES = 20


@signed_in
def live(request: UserRequest) -> HttpResponse:
    rows = [board.SourceRow.of(source) for source in access.sources_of(request.user)]
    return render(request, "watching/live.html", {"sources": rows, **_alerts(request, access.alerts_of(request.user))})


@signed_in
def source(request: UserRequest, source_id: UUID) -> HttpResponse:
    return _source_page(request, access.source_for(request.user, source_id))


@signed_in
def picture(request: UserRequest, source_id: UUID) -> HttpResponse:
    source = access.source_for(request.user, source_id)
    try:
        jpeg = b"".join(store().read(key_of(source.picture)))
    except FileNotFoundError:
        raise Http404 from None
    log.record_once(request.user, "view", None, source.pk, camera=source.name)
    return HttpResponse(jpeg, "image/jpeg")


@admins_only
def add(request: UserRequest) -> HttpResponse:
    return _edit(request, Source())


@signed_in
def edit(request: UserRequest, source_id: UUID) -> HttpResponse:
    return _edit(request, access.source_to_change(request.user, source_id))


@signed_in
@require_POST
def switch(request: UserRequest, source_id: UUID, on: bool) -> HttpResponse:
    source = access.source_to_change(request.user, source_id)
    sources.set_enabled(source, on, request.user)
    return redirect(source)


@signed_in
@require_POST
def delete(request: UserRequest, source_id: UUID) -> HttpResponse:
    sources.delete(access.source_to_change(request.user, source_id), request.user)
    return redirect("live")


def _edit(request: UserRequest, source: Source) -> HttpResponse:
    saved = Source.objects.filter(pk=source.pk).first()
    form = SourceForm(request.POST if request.method == "POST" else None, source, request.user)
    if form.is_valid():
        try:
            secret = sources.save(source, form.given, request.user)
        except InputError as error:
            form.add_error(None, f"{str(error)[:1].upper()}{str(error)[1:]}.")
        else:
            return _source_page(request, source, secret) if secret else redirect(source)
    context = {"form": form, "source": saved, "has_picture": bool(_picture_at(source))}
    return render(request, "watching/edit.html", context)


def _picture_at(source: Source) -> datetime | None:
    """A camera's page opens without the store."""
    with suppress(Unavailable):
        if stored := store().find(key_of(source.picture)):
            return stored.written_at
    return None


def _source_page(request: UserRequest, source: Source, secret: str = "") -> HttpResponse:
    context = {
        "source": source,
        "row": board.SourceRow.of(source),
        "picture_at": _picture_at(source),
        "taken": source.taken.all()[:LATEST_FILES],
        "secret": secret,
        "secret_label": "The webhook's signing secret. Copy it now: it is not shown again.",
    }
    alerts = access.alerts_of(request.user).filter(source=source)
    return render(request, "watching/source.html", context | _alerts(request, alerts))


def _alerts(request: UserRequest, alerts: QuerySet[Alert]) -> dict[str, object]:
    page = Paginator(board.with_details(alerts), PAGE_ALERTS).get_page(request.GET.get("page"))
    return {"page": page, "alerts": board.rows_of(page, request.user)}
