"""Who an OpenID Connect identity becomes. It is an issuer and a subject: names and addresses are never matched."""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.encoding import iri_to_uri
from requests import RequestException

from webapp.accounts import provider, throttle
from webapp.accounts.forms import UsernameForm
from webapp.accounts.models import Link, User
from webapp.accounts.signing_in import note, sign_in

logger = logging.getLogger(__name__)

PROVIDER_FAULTS = (RequestException, KeyError)
"""allauth lets these through when the provider's description cannot be fetched, or lacks something."""


def _app() -> dict[str, Any] | None:
    configured = settings.SOCIALACCOUNT_PROVIDERS.get("openid_connect")
    return configured["APPS"][0] if configured else None


def name() -> str:
    """Empty where there is no provider."""
    return str(app["name"]) if (app := _app()) else ""


def _issuer() -> str:
    return str(app["settings"]["server_url"]) if (app := _app()) else ""


def identities() -> QuerySet[SocialAccount]:
    return SocialAccount.objects.filter(provider=_issuer())


def leave(request: HttpRequest, then: str = "", **purpose: object) -> HttpResponse:
    """Send the browser to the provider. `purpose` waits in the session for its return."""
    if not name():
        raise Http404
    if not throttle.count(request, "provider"):
        return render(request, "429.html", status=429)
    try:
        onward = Identities().get_provider(request, provider.ID).redirect(request, "login", then, purpose)
    except PROVIDER_FAULTS as error:
        return failed(request, error)
    # Browsers hold a form's redirects to `form-action`, however many hosts they pass. A page's refresh is free of it.
    address = iri_to_uri(onward["Location"])
    page = render(request, "accounts/leaving.html", {"address": address, "provider": name()})
    page["Refresh"] = f"0; url={address}"
    return page


def failed(request: HttpRequest, cause: object) -> HttpResponse:
    logger.warning("OpenID Connect failed: %r", cause)
    return _refused(request, f"Signing in with {name()} did not finish. Try again; the site's log has the cause.")


def _refused(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("account" if request.user.is_authenticated else "account_login")


def _attach(request: HttpRequest, login: SocialLogin, user: User) -> None:
    SocialAccount.objects.filter(user=user).delete()
    login.account.user = user
    login.account.save()  # `login.save` would also write back the user's row as it was read
    note(request, user, "connect identity", issuer=login.account.provider, subject=login.account.uid)


def _connect(request: HttpRequest, login: SocialLogin, user_id: int) -> HttpResponse:
    if not isinstance(request.user, User) or request.user.pk != user_id or not request.user.hold_sessions():
        return _refused(request, "You were signed out meanwhile, so nothing was connected.")
    _attach(request, login, request.user)
    messages.success(request, f"You can now sign in with {name()}.")
    return redirect("account")


def _use_link(request: HttpRequest, login: SocialLogin, link_id: int, username: str) -> HttpResponse:
    link = Link.unexpired().select_for_update().filter(pk=link_id).first()
    if link is None:
        return render(request, "accounts/link_spent.html", status=410)
    user = link.user
    if user is None:
        form = UsernameForm({"username": username}, instance=User(role=link.role))
        if not form.is_valid():
            return _refused(request, "That username was taken meanwhile. Open your link again.")
        user = form.save()
    link.spend()
    _attach(request, login, user)
    return sign_in(request, user, f"{link} and OpenID Connect")


@transaction.atomic
def _arrive(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    purpose = login.state["data"]
    if purpose and login.is_existing:
        return _refused(request, f"That identity at {name()} already belongs to an account here.")
    if "user_id" in purpose:
        return _connect(request, login, **purpose)
    if "link_id" in purpose:
        return _use_link(request, login, **purpose)
    if login.is_existing and isinstance(login.user, User):
        return sign_in(request, login.user, "OpenID Connect", login.get_redirect_url(request))
    return _refused(
        request,
        f"No account here is connected to that identity at {name()}. "
        "Ask an admin for an invitation, or sign in with your password and connect it on your account page.",
    )


class Identities(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> Any:
        """Runs before the look-up. Filed under its issuer, a subject cannot be claimed from a later provider."""
        sociallogin.account.provider = _issuer()
        sociallogin.account.extra_data = {}
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        raise ImmediateHttpResponse(_arrive(request, sociallogin))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> NoReturn:
        cause = exception or request.GET.get("error", "no such sign-in was begun in this browser")[:200]
        raise ImmediateHttpResponse(failed(request, cause))
