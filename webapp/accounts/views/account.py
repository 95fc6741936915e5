"""A user's own password and API tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts import oidc, throttle
from webapp.accounts.access import UserRequest, signed_in
from webapp.accounts.forms import ChangePasswordForm, TokenForm
from webapp.accounts.models import ApiToken
from webapp.accounts.signing_in import note


def _page(request: UserRequest, **context: object) -> HttpResponse:
    usual = {
        "form": ChangePasswordForm(request),
        "tokens": request.user.tokens.order_by("pk"),
        "provider": oidc.name(),
        "identity": oidc.identities().filter(user=request.user).first(),
    }
    return render(request, "accounts/account.html", usual | context)


@signed_in
def account(request: UserRequest) -> HttpResponse:
    form = ChangePasswordForm(request, request.POST or None)
    if not form.is_valid():
        return _page(request, form=form)
    with transaction.atomic():
        if not request.user.hold_sessions():
            return redirect("account_login")
        form.save(commit=False).save(update_fields=["password"])  # the rest of the row may be out of date
    update_session_auth_hash(request, request.user)
    note(request, request.user, "change password")
    messages.success(request, "Your password is changed, and your other sessions are signed out.")
    return throttle.remember_browser(redirect("account"), request.user)


@require_POST
@signed_in
def make_token(request: UserRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Give the token a name of up to 80 characters.")
        return redirect("account")
    secret = ApiToken.issue(request.user, form.cleaned_data["name"])
    note(request, request.user, "make token", name=form.cleaned_data["name"])
    return _page(request, secret=secret, secret_label="Copy this token now. It is not shown again.")


@require_POST
@signed_in
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    if token := request.user.tokens.filter(pk=token_id).first():
        token.delete()
        note(request, request.user, "revoke token", name=token.name)
    return redirect("account")
