"""The fields for running one tool by hand."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import render

from tool_runtime.tools.registry import tools
from webapp.accounts.access import UserRequest, signed_in
from webapp.incidents.access import case_for
from webapp.incidents.by_hand.form import fields_of


@signed_in
def tool_fields(request: UserRequest, case_id: UUID, tool: str) -> HttpResponse:
    case = case_for(request.user, case_id)
    if tool not in tools():
        raise Http404
    files = [file for file in case.files.all() if not file.error]
    context = {"tool": tools()[tool], "fields": fields_of(tools()[tool]), "files": files}
    return render(request, "incidents/parts/tool_fields.html", context)
