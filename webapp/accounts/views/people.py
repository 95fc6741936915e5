"""The admin's page: invitations, roles, resets, disabled accounts and the rule on second factors."""

from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts import oidc, resets
from webapp.accounts.access import UserRequest, admins_only
from webapp.accounts.forms import RoleForm
from webapp.accounts.models import FactorRule, Link, Role, User
from webapp.accounts.signing_in import note
from webapp.announcing import recheck_access


def _page(request: UserRequest, **shown_once: str) -> HttpResponse:
    everyone = User.objects.annotate(
        has_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk"))),
        has_identity=Exists(oidc.identities().filter(user=OuterRef("pk"))),
    )
    context = {
        "people": everyone.order_by("-is_active", "username"),
        "provider": oidc.name(),
        "factor_required": FactorRule.objects.exists(),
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
    note(request, request.user, "invite", role=role)
    return _page(request, secret=address, secret_label=f"Send this link to the new {role}. It works once, for 7 days.")


@require_POST
@admins_only
def withdraw(request: UserRequest, link_id: int) -> HttpResponse:
    Link.objects.filter(pk=link_id).delete()
    return redirect("people")


@require_POST
@admins_only
def reset_factors(request: UserRequest, user_id: int) -> HttpResponse:
    user = _someone_else(request, user_id)
    resets.reset_factors(user, request.user)
    messages.success(request, f"{user} is signed out, and has no second factor now.")
    return redirect("people")


@require_POST
@admins_only
@transaction.atomic
def require_factors(request: UserRequest, required: bool) -> HttpResponse:
    if not required:
        FactorRule.objects.all().delete()
    elif request.user.factors.exists():
        FactorRule.objects.get_or_create()
        recheck_access()
    else:
        messages.error(request, "Add a second factor of your own first.")
        return redirect("mfa_index")
    note(request, request.user, "set second-factor rule", required=required)
    return redirect("people")


@require_POST
@admins_only
def reset_password(request: UserRequest, user_id: int) -> HttpResponse:
    user = _someone_else(request, user_id)
    address = resets.reset_password(user, request.user)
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
    note(request, request.user, "set role", person=user.username, role=user.role)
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
        user.end_sessions()
    note(request, request.user, "enable account" if active else "disable account", person=user.username)
    messages.success(request, f"{user} is {'enabled' if active else 'disabled'}.")
    return redirect("people")
