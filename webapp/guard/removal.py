"""What ends with a person's access, however it is taken away. Their questions and uploads belong to the case."""

from functools import partial
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models.signals import m2m_changed, post_delete, post_save
from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.annotations.leases import REVIEW_ROLES
from webapp.annotations.models import Item
from webapp.announcing import recheck_access
from webapp.evidence import exports
from webapp.evidence.models import Export
from webapp.incidents.access import cases_of
from webapp.incidents.models import Case


@receiver(post_save, sender=User)
def _account_changed(instance: User, created: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if created or update_fields == frozenset({"last_login"}):
        return
    if not instance.is_active:  # or enabling the account would bring them back
        instance.tokens.all().delete()
        own = [each.pk for each in Session.objects.iterator() if _user_key(each) == str(instance.pk)]
        Session.objects.filter(pk__in=own).delete()
    if not (instance.is_active and instance.role in REVIEW_ROLES):
        Item.objects.filter(holder=instance).update(holder=None, leased_until=None)
        Item.objects.filter(assignee=instance).update(assignee=None)
    _cancel_exports(instance)
    recheck_access()


@receiver(m2m_changed, sender=Case.members.through)
def _members_changed(instance: Case | User, action: str, pk_set: set[Any] | None, **_: Any) -> None:
    if action == "post_remove":
        for user in [instance] if isinstance(instance, User) else User.objects.filter(pk__in=pk_set or ()):
            _cancel_exports(user)
    if action in ("post_remove", "post_clear"):
        recheck_access()


@receiver(post_delete, sender=Session)
@receiver(post_delete, sender=Case)
def _ended(**_: Any) -> None:
    recheck_access()


def _user_key(session: Session) -> object:
    return session.get_decoded().get(SESSION_KEY)


def _cancel_exports(user: User) -> None:
    """The site signs nothing new in the name of someone who is no longer on the case."""
    under_way = Export.objects.filter(made_by=user, state__in=Export.OPEN_STATES).exclude(case__in=cases_of(user))
    for export in under_way.defer("dossier", "plan"):
        transaction.on_commit(partial(exports.remove, export, None), robust=True)
