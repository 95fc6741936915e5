"""Delete the cases that the site's rule has outlived."""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.accounts.models import User
from webapp.casework.models import Search
from webapp.custody import deletion, erasure, log
from webapp.custody.models import Detail, Hold, Retention
from webapp.incidents.models import Case

logger = logging.getLogger(__name__)


@transaction.atomic
def set_rule(user: User, days: int | None, closed_only: bool) -> None:
    if days is None:
        Retention.objects.all().delete()
    else:
        Retention.objects.update_or_create(pk=True, defaults={"days": days, "closed_only": closed_only})
    log.record(user, "set retention", None, days=days, closed_only=closed_only)


def expired(rule: Retention) -> QuerySet[Case]:
    return _covered(rule).filter(updated_at__lt=timezone.now() - timedelta(days=rule.days))


def due_at(case: Case) -> datetime | None:
    rule = Retention.objects.first()
    return case.updated_at + timedelta(days=rule.days) if rule and _covered(rule).filter(pk=case.pk).exists() else None


def enforce() -> None:
    if (rule := Retention.objects.first()) is None:
        return
    for case in expired(rule):
        try:
            _delete_if_still_expired(case)
        except Exception:
            logger.exception("Retention could not delete case %s", case.pk)
    # A search of all cases belongs to none, so no deletion takes its words.
    oldest = timezone.now() - timedelta(days=rule.days)
    Detail.objects.filter(entry__case_id=None, entry__action="search", entry__at__lt=oldest).delete()
    if Search.objects.filter(case=None, file=None, created_at__lt=oldest).delete()[0]:
        erasure.forget_words()


def _covered(rule: Retention) -> QuerySet[Case]:
    cases = Case.objects.exclude(pk__in=Hold.objects.values("case"))
    return cases.filter(status=Case.Status.CLOSED) if rule.closed_only else cases


@transaction.atomic
def _delete_if_still_expired(case: Case) -> None:
    Case.objects.select_for_update().filter(pk=case.pk).exists()
    if (rule := Retention.objects.first()) and expired(rule).filter(pk=case.pk).exists():
        deletion.delete_case(case, None)
