"""What follows when a second factor is added, removed or got wrong."""

from allauth.mfa import signals
from allauth.mfa.models import Authenticator
from django.contrib.auth import update_session_auth_hash
from django.dispatch import receiver
from django.http import HttpRequest

from webapp.accounts.models import User
from webapp.accounts.signing_in import note


@receiver(signals.authenticator_added)
def _added(request: HttpRequest, user: User, authenticator: Authenticator, **_: object) -> None:
    """Other sessions end, since they may never have passed a second factor."""
    if authenticator.type != Authenticator.Type.RECOVERY_CODES:
        user.end_sessions()
        update_session_auth_hash(request, user)
    note(request, user, "add second factor", kind=authenticator.type)


@receiver(signals.authenticator_removed)
def _removed(request: HttpRequest, user: User, authenticator: Authenticator, **_: object) -> None:
    note(request, user, "remove second factor", kind=authenticator.type)


@receiver(signals.authenticator_reset)
def _renewed(request: HttpRequest, user: User, **_: object) -> None:
    note(request, user, "renew recovery codes")


@receiver(signals.authentication_failed)
def _failed(request: HttpRequest, user: User, **_: object) -> None:
    note(request, None, "refuse sign-in", person=user.username, cause="wrong code")
