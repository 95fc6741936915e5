"""The editor, and the footage of the items that one holds."""

from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, render

from tool_runtime.results import ToolResult
from tool_runtime.tools.registry import tools
from webapp.accounts.access import UserRequest, signed_in
from webapp.annotations import leases, live, queue
from webapp.annotations.models import Rules
from webapp.incidents.by_hand.form import fields_of, tool_groups
from webapp.incidents.models import File
from webapp.incidents.views import media

SENDERS = {"frame": media.send_frame, "crop": media.send_crop, "proxy": media.send_proxy}


class Showing(forms.Form):
    path = forms.IntegerField(min_value=0)
    file = forms.CharField(required=False, strip=False)


@signed_in
def editor(request: UserRequest, item_id: UUID) -> HttpResponse:
    item = leases.item_for(request.user, item_id)
    if item.leased_to != request.user.pk:
        objection = queue.why_not(item, request.user, Rules.current())
        context = {"item": item, "why": objection or leases.why_not_held(item, request.user), "free": not objection}
        return render(request, "annotations/not_held.html", context)
    view = live.view(item)
    context = {"item": item, "regions": view.pop("regions"), "view": view, "tool_groups": tool_groups()}
    return render(request, "annotations/editor.html", context)


@signed_in
def refresh(request: UserRequest, item_id: UUID) -> HttpResponse:
    item, form = leases.item_for(request.user, item_id), Showing(request.GET)
    if item.leased_to != request.user.pk:
        return JsonResponse({"detail": leases.why_not_held(item, request.user)}, status=409)
    if not form.is_valid():
        raise BadRequest("Give `path` as a number from 0, and `file` by its name.")
    return JsonResponse(live.view(item, form.cleaned_data["path"], form.cleaned_data["file"]))


@signed_in
def tool_fields(request: UserRequest, item_id: UUID, tool: str) -> HttpResponse:
    item = get_object_or_404(leases.held_by(request.user), pk=item_id)
    if tool not in tools():
        raise Http404
    context = {"tool": tools()[tool], "fields": fields_of(tools()[tool]), "files": item.files.all()}
    return render(request, "incidents/parts/tool_fields.html", context)


@signed_in
def footage(request: UserRequest, file_id: UUID, form: str) -> HttpResponseBase:
    if not leases.held_by(request.user).filter(files=file_id).exists():
        raise Http404
    return SENDERS[form](request, get_object_or_404(File.objects, pk=file_id))


@signed_in
def picture(request: UserRequest, item_id: UUID, observation_id: int, place: int) -> HttpResponse:
    item = get_object_or_404(leases.held_by(request.user), pk=item_id)
    observation = get_object_or_404(item.observations.exclude(result=None), pk=observation_id)
    pictures = ToolResult.model_validate(observation.result).pictures
    if place >= len(pictures):
        raise Http404
    return media.send_picture(request, get_object_or_404(item.files, name=pictures[place].media), pictures[place])
