"""Signing in by password, and the ways to the provider and back."""

from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.providers.openid_connect.views import callback
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from webapp.accounts import oidc, throttle
from webapp.accounts.access import UserRequest, signed_in
from webapp.accounts.forms import THROTTLED, SignInForm
from webapp.accounts.signing_in import note, sign_in


class ByPassword(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, provider=oidc.name())

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return sign_in(self.request, form.get_user(), "password", self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, THROTTLED) else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


@require_POST
def to_provider(request: HttpRequest) -> HttpResponse:
    return oidc.leave(request, get_next_redirect_url(request) or "")


@require_GET
@throttle.needing_redis()
def from_provider(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = callback(request, provider_id)
    except oidc.PROVIDER_FAULTS as error:
        return oidc.failed(request, error)
    return response


@signed_in
@reauthentication_required
def identity(request: UserRequest) -> HttpResponse:
    """Connect one's own account to the provider, or disconnect it."""
    if not oidc.name():
        raise Http404
    if not request.user.has_usable_password():
        raise PermissionDenied("You have no other way to sign in. Ask an admin to reset your password.")
    connected = oidc.identities().filter(user=request.user)
    if request.method != "POST":
        return render(request, "accounts/identity.html", {"provider": oidc.name(), "connected": connected.exists()})
    if "disconnect" not in request.POST:
        return oidc.leave(request, user_id=request.user.pk)
    connected.delete()
    note(request, request.user, "disconnect identity")
    return redirect("account")
