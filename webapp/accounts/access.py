"""Who is asking: for pages, and for the API."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, cast

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from ninja.security import HttpBearer, SessionAuth

from webapp.accounts.models import ApiToken, User

P = ParamSpec("P")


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


def admins_only(
    view: Callable[Concatenate[UserRequest, P], HttpResponseBase],
) -> Callable[Concatenate[HttpRequest, P], HttpResponseBase]:
    @wraps(view)
    def checked(request: UserRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if not request.user.is_admin:
            raise PermissionDenied("Only an admin can do this.")
        return view(request, *args, **kwargs)

    return signed_in(checked)


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := ApiToken.user_of(token):
            request.user = user
        return user


class Session(SessionAuth):
    """The pages' own calls. A script with no token is told 401, and not that it failed a CSRF check."""

    def __call__(self, request: HttpRequest) -> object:
        return super().__call__(request) if settings.SESSION_COOKIE_NAME in request.COOKIES else None
