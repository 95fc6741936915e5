"""A case's title and members."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest, signed_in
from webapp.accounts.models import CASE_ROLES, User
from webapp.custody import log
from webapp.incidents.access import case_for
from webapp.incidents.changes import changing
from webapp.incidents.forms import MemberForm, TitleForm
from webapp.incidents.models import Case


def _candidates(case: Case) -> QuerySet[User]:
    return User.objects.filter(is_active=True, role__in=CASE_ROLES).exclude(cases=case).order_by("username")


@signed_in
def members(request: UserRequest, case_id: UUID) -> HttpResponse:
    case = case_for(request.user, case_id)
    context = {"case": case, "members": case.members.order_by("username"), "candidates": _candidates(case)}
    return render(request, "incidents/members.html", context)


@require_POST
@signed_in
def rename(request: UserRequest, case_id: UUID) -> HttpResponse:
    case, form = case_for(request.user, case_id), TitleForm(request.POST)
    if form.is_valid():
        with changing(case.pk):
            Case.objects.filter(pk=case.pk).update(title=form.cleaned_data["title"])
            log.record(request.user, "rename case", case.pk, title=form.cleaned_data["title"], was=case.title)
    else:
        messages.error(request, f"Give the case a title of up to {Case.MAX_TITLE_CHARS} characters.")
    return redirect("members", case.pk)


@require_POST
@signed_in
def add(request: UserRequest, case_id: UUID) -> HttpResponse:
    case, form = case_for(request.user, case_id), MemberForm(request.POST)
    if form.is_valid() and (user := _candidates(case).filter(pk=form.cleaned_data["user"]).first()):
        with changing(case.pk):
            case.members.add(user)
            log.record(request.user, "add member", case.pk, member=user.username)
    else:
        messages.error(request, "Choose an analyst or admin who is not yet a member.")
    return redirect("members", case.pk)


@require_POST
@signed_in
def remove(request: UserRequest, case_id: UUID, user_id: int) -> HttpResponse:
    case = case_for(request.user, case_id)
    if user_id == case.owner_id or request.user.pk not in (case.owner_id, user_id):
        raise PermissionDenied("The owner stays in a case, and only the owner can remove others from it.")
    with changing(case.pk):
        if member := case.members.filter(pk=user_id).first():
            case.members.remove(member)
            log.record(request.user, "remove member", case.pk, member=member.username)
    return redirect("cases") if user_id == request.user.pk else redirect("members", case.pk)
