"""For someone who has lost their way in. `by` is an admin, or None at the command line."""

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.db import transaction

from webapp.accounts import throttle
from webapp.accounts.models import Link, User
from webapp.custody import log


@transaction.atomic
def reset_password(user: User, by: User | None) -> str:
    """Ends all that a thief of the password could have had or added, except second factors. Gives a one-time link."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.reset_links.all().delete()
    user.links_made.all().delete()
    user.tokens.all().delete()
    SocialAccount.objects.filter(user=user).delete()
    throttle.forget_failures(user)
    address = Link.issue(Link.Purpose.RESET, user=user, made_by=by)
    log.record(by, "reset password", None, person=user.username)
    return address


@transaction.atomic
def reset_factors(user: User, by: User | None) -> None:
    Authenticator.objects.filter(user=user).delete()
    user.end_sessions()
    throttle.forget_failures(user)
    log.record(by, "reset second factors", None, person=user.username)
