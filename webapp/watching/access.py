"""Admins see every camera and its faults. What a camera saw is for the members of its case, as everywhere."""

from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from webapp.accounts.access import require_admin
from webapp.accounts.models import User
from webapp.incidents.access import cases_of
from webapp.watching.models import Alert, Source


def sources_of(user: User) -> QuerySet[Source]:
    if not user.works_on_cases:
        return Source.objects.none()
    return Source.objects.all() if user.is_admin else Source.objects.filter(recipients=user)


def source_for(user: User, source_id: UUID) -> Source:
    return get_object_or_404(sources_of(user), pk=source_id)


def source_to_change(user: User, source_id: UUID) -> Source:
    source = source_for(user, source_id)
    require_admin(user)
    return source


def alerts_of(user: User) -> QuerySet[Alert]:
    return Alert.objects.filter(Q(case__in=cases_of(user)) | Q(is_fault=True, source__in=sources_of(user)))
