"""The one way into a session, whether by password, one-time link or provider."""

from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse

from webapp.accounts.models import User
from webapp.custody import log


def sign_in(request: HttpRequest, user: User, method: str, then: str | None = None) -> HttpResponse:
    """For someone who has proved who they are by `method`. They get a session only after their second factor."""
    logout(request)
    response: HttpResponse = perform_login(request, user, redirect_url=then, signal_kwargs={"method": method})
    return response


def note(request: HttpRequest, user: User | None, action: str, /, **detail: object) -> None:
    """Write to the custody log, with the address that asked."""
    log.record(user, action, None, **detail, address=request.META["REMOTE_ADDR"])
