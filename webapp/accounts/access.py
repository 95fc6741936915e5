"""Who is asking: for pages, and for the API."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, cast

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from ninja.errors import HttpError
from ninja.security import HttpBearer, SessionAuth

from webapp.accounts import throttle
from webapp.accounts.models import ApiToken, User
from webapp.middleware import Handler
from webapp.outages import Outages

P = ParamSpec("P")

OWES_FACTOR = "This site requires a second factor. Sign in with a browser and add one."


class UserRequest(HttpRequest):
    """A request that has passed one of the checks below."""

    user: User


def signed_in(
    view: Callable[Concatenate[UserRequest, P], HttpResponseBase],
) -> Callable[Concatenate[HttpRequest, P], HttpResponseBase]:
    @wraps(view)
    def checked(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return view(cast(UserRequest, request), *args, **kwargs)

    return checked


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise PermissionDenied("Only an admin can do this.")


def admins_only(
    view: Callable[Concatenate[UserRequest, P], HttpResponseBase],
) -> Callable[Concatenate[HttpRequest, P], HttpResponseBase]:
    @wraps(view)
    def checked(request: UserRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        require_admin(request.user)
        return view(request, *args, **kwargs)

    return signed_in(checked)


def second_factor_first(get_response: Handler) -> Handler:
    """Middleware. Whoever lacks a required second factor can only add one, sign in or sign out."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        try:
            owes = isinstance(request.user, User) and request.user.owes_factor()
        except OperationalError as error:  # Django shows `Outages` only the errors of views
            return cast(HttpResponseBase, Outages(get_response).process_exception(request, error))
        if owes:
            if request.path.startswith("/api/"):
                return JsonResponse({"detail": OWES_FACTOR}, status=403)
            if not request.path.startswith(("/link/", *map(reverse, ("mfa_index", "account_login", "sign-out")))):
                return redirect("mfa_index")
        return get_response(request)

    return middleware


class Token(HttpBearer):
    """A good token is never throttled, or one broken script would stop all others at its address."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = ApiToken.user_of(token)
        if user is None:
            if not throttle.count(request, "token"):
                raise HttpError(429, "Too many wrong tokens came from this address. Try again in a minute.")
            return None
        if user.owes_factor():
            raise HttpError(403, OWES_FACTOR)
        request.user = user
        return user


class Session(SessionAuth):
    """The pages' own calls. A script with no token is told 401, and not that it failed a CSRF check."""

    def __call__(self, request: HttpRequest) -> object:
        return super().__call__(request) if settings.SESSION_COOKIE_NAME in request.COOKIES else None
