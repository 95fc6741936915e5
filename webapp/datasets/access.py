"""The `auth` of API routes that only admins may use."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from webapp.accounts.access import Session, Token
from webapp.accounts.models import User


def _admin(user: object) -> User | None:
    if not isinstance(user, User):
        return None
    if not user.is_admin:
        raise PermissionDenied("Only an admin can do this.")
    return user


class AdminToken(Token):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return _admin(super().authenticate(request, token))


class AdminSession(Session):
    def __call__(self, request: HttpRequest) -> User | None:
        return _admin(super().__call__(request))


ADMINS = [AdminToken(), AdminSession()]
