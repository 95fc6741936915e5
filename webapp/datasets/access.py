"""The `auth` of API routes that only admins may use."""

from django.http import HttpRequest

from webapp.accounts.access import Session, Token, require_admin
from webapp.accounts.models import User


def _admin(user: object) -> User | None:
    if not isinstance(user, User):
        return None
    require_admin(user)
    return user


class AdminToken(Token):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return _admin(super().authenticate(request, token))


class AdminSession(Session):
    def __call__(self, request: HttpRequest) -> User | None:
        return _admin(super().__call__(request))


ADMINS = [AdminToken(), AdminSession()]
