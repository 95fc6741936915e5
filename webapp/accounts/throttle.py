"""Limits on failed attempts. The rates are in the setting `ACCOUNT_RATE_LIMITS`.

An attempt is counted before it is checked and taken back if it was good, so parallel guesses gain nothing.
"""

from allauth.core.internal import ratelimit  # the public module neither counts a GET nor takes a count back
from allauth.core.internal.ratelimit import RateLimitUsage
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from redis import RedisError

from tool_runtime.errors import Unavailable
from webapp.accounts.models import User, digest

APP = "allauth.account"
KNOWN_FOR_S = 365 * 24 * 3600


def count(request: HttpRequest, action: str, key: str = "") -> RateLimitUsage | None:
    """None past the limit. What cannot be counted is not checked."""
    try:
        return ratelimit.consume(request, app=APP, action=action, key=key, limit_get=True)
    except RedisError as error:
        raise Unavailable("nobody can sign in while Redis is away") from error


def count_password(request: HttpRequest, username: str) -> RateLimitUsage | None:
    """A browser in which the person has signed in before has a count of its own, which no stranger can use up."""
    if request.user.get_username() == username or _is_known(request, username):
        return count(request, "password_in_known_browser", username)
    here = count(request, "password_from_address", f"{ratelimit.get_ip(request)} {username}")
    anywhere = here and count(request, "password_of_name", username)
    return RateLimitUsage([*here.usage, *anywhere.usage]) if here and anywhere else None


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        _cookie(user.username),
        "known",
        max_age=KNOWN_FOR_S,
        path=reverse("account_login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def forget_failures(user: User) -> None:
    for action, key in (("password_in_known_browser", user.username), ("login_failed", f"mfa-auth-user-{user.pk}")):
        ratelimit.clear(HttpRequest(), app=APP, action=action, key=key)


def _is_known(request: HttpRequest, username: str) -> bool:
    return bool(request.get_signed_cookie(_cookie(username), None, max_age=KNOWN_FOR_S))


def _cookie(username: str) -> str:
    """One for each person, since shifts share a computer. The signature covers the name."""
    return f"vto_known_{digest(username)[:32]}"
