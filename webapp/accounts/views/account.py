"""A user's own password and API tokens."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest, signed_in
from webapp.accounts.forms import TokenForm
from webapp.accounts.models import ApiToken


def _page(request: UserRequest, **context: object) -> HttpResponse:
    usual = {"form": PasswordChangeForm(request.user), "tokens": request.user.tokens.order_by("pk")}
    return render(request, "accounts/account.html", usual | context)


@signed_in
def account(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if not form.is_valid():
        return _page(request, form=form)
    update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is changed, and your other sessions are signed out.")
    return redirect("account")


@require_POST
@signed_in
def make_token(request: UserRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Give the token a name of up to 80 characters.")
        return redirect("account")
    secret = ApiToken.issue(request.user, form.cleaned_data["name"])
    return _page(request, secret=secret, secret_label="Copy this token now. It is not shown again.")


@require_POST
@signed_in
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    request.user.tokens.filter(pk=token_id).delete()
    return redirect("account")
