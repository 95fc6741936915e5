"""Who is behind a request, read afresh from Postgres."""

from django.contrib.auth import get_user
from django.http import HttpRequest

from webapp.accounts.models import ApiToken, User


def token_user(request: HttpRequest) -> User | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return ApiToken.user_of(secret) if scheme.lower() == "bearer" and request.path.startswith("/api/") else None


def session_user(request: HttpRequest) -> User | None:
    again = HttpRequest()
    again.session = type(request.session)(request.session.session_key)
    user = get_user(again)
    return user if isinstance(user, User) else None
