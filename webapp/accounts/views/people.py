"""The admin's page: invitations, roles, password resets and disabled accounts."""

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest, admins_only
from webapp.accounts.forms import RoleForm
from webapp.accounts.models import Link, Role, User


def _page(request: UserRequest, **shown_once: str) -> HttpResponse:
    context = {
        "people": User.objects.order_by("-is_active", "username"),
        "invitations": Link.unexpired().filter(purpose=Link.Purpose.INVITE).select_related("made_by").order_by("pk"),
        "roles": Role.choices,
    }
    return render(request, "accounts/people.html", context | shown_once)


def _role(request: UserRequest) -> str:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest("There is no such role.")
    return str(form.cleaned_data["role"])


def _someone_else(request: UserRequest, user_id: int) -> User:
    """Admins cannot change themselves, so a site always keeps one."""
    if user_id == request.user.pk:
        raise PermissionDenied("Ask another admin to change your own account.")
    return get_object_or_404(User, pk=user_id)


@admins_only
def people(request: UserRequest) -> HttpResponse:
    return _page(request)


@require_POST
@admins_only
def invite(request: UserRequest) -> HttpResponse:
    role = _role(request)
    address = Link.issue(Link.Purpose.INVITE, role=role, made_by=request.user)
    return _page(request, secret=address, secret_label=f"Send this link to the new {role}. It works once, for 7 days.")


@require_POST
@admins_only
def withdraw(request: UserRequest, link_id: int) -> HttpResponse:
    Link.objects.filter(pk=link_id).delete()
    return redirect("people")


@require_POST
@admins_only
@transaction.atomic
def reset_password(request: UserRequest, user_id: int) -> HttpResponse:
    """The old password stops working at once, and its sessions with it."""
    user = _someone_else(request, user_id)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.reset_links.all().delete()
    user.tokens.all().delete()
    address = Link.issue(Link.Purpose.RESET, user=user, made_by=request.user)
    return _page(request, secret=address, secret_label=f"Send this link to {user}. It works once, for 7 days.")


@require_POST
@admins_only
@transaction.atomic
def set_role(request: UserRequest, user_id: int) -> HttpResponse:
    user = _someone_else(request, user_id)
    user.role = _role(request)
    user.save(update_fields=["role"])
    if not user.is_admin:
        user.links_made.all().delete()
    messages.success(request, f"{user} is now an {user.role}.")
    return redirect("people")


@require_POST
@admins_only
@transaction.atomic
def set_active(request: UserRequest, user_id: int, active: bool) -> HttpResponse:
    user = _someone_else(request, user_id)
    user.is_active = active
    user.save(update_fields=["is_active"])
    if not active:
        user.links_made.all().delete()
        user.reset_links.all().delete()
    messages.success(request, f"{user} is {'enabled' if active else 'disabled'}.")
    return redirect("people")
