"""Limits on failed attempts. The rates are in the setting `ACCOUNT_RATE_LIMITS`.

An attempt is counted before it is checked and taken back if it was good, so parallel guesses gain nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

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


@contextmanager
def needing_redis() -> Iterator[None]:
    """What cannot be counted is not checked."""
    try:
        yield
    except RedisError as error:
        raise Unavailable("no password or code can be checked while Redis is away") from error


@needing_redis()
def count(request: HttpRequest, action: str, key: str = "") -> RateLimitUsage | None:
    """None past the limit."""
    return ratelimit.consume(request, app=APP, action=action, key=key, limit_get=True)


def count_password(request: HttpRequest, username: str) -> RateLimitUsage | None:
    """A browser in which the person has signed in before has a count of its own, which no stranger can use up."""
    if request.user.get_username() == username or _is_known(request, username):
        return count(request, "password_in_known_browser", username)
    attempt = RateLimitUsage([])
    for action, key in (
        ("password_of_name_at_address", f"{ratelimit.get_ip(request)} {username}"),
        ("password_from_address", ""),
        ("password_of_name", username),
    ):
        if not (counted := count(request, action, key)):
            attempt.rollback()  # or one person who keeps trying would use up the count of a whole office
            return None
        attempt.usage += counted.usage
    return attempt


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    """Until the password changes, so that a thief of the old one is a stranger again."""
    response.set_signed_cookie(
        _cookie(user.username),
        "known",
        salt=user.password,
        max_age=KNOWN_FOR_S,
        path=reverse("account_login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


def forget_failures(user: User) -> None:
    counts = ("password_in_known_browser", user.username), ("login_failed", f"mfa-auth-user-{user.pk}")
    with suppress(RedisError):  # a reset shuts a thief out, and cannot wait
        for action, key in counts:
            ratelimit.clear(HttpRequest(), app=APP, action=action, key=key)


def _is_known(request: HttpRequest, username: str) -> bool:
    user = User.objects.filter(username=username).first()
    return bool(user and request.get_signed_cookie(_cookie(username), None, user.password, KNOWN_FOR_S))


def _cookie(username: str) -> str:
    """One for each person, since shifts share a computer. The signature covers the name."""
    return f"vto_known_{digest(username)[:32]}"
