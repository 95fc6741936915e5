"""Only a case's members reach it, admins included. To everyone else it does not exist."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from webapp.accounts.models import User
from webapp.custody import log
from webapp.incidents.models import Case, File, Run


def cases_of(user: User) -> QuerySet[Case]:
    return Case.objects.filter(members=user) if user.works_on_cases else Case.objects.none()


def case_for(user: User, case_id: UUID) -> Case:
    return get_object_or_404(cases_of(user), pk=case_id)


def file_for(user: User, file_id: UUID) -> File:
    return get_object_or_404(File.objects, pk=file_id, case__in=cases_of(user))


def run_for(user: User, run_id: UUID) -> Run:
    return get_object_or_404(Run, pk=run_id, case__in=cases_of(user))


@transaction.atomic
def open_case(user: User, title: str) -> Case:
    if not user.works_on_cases:
        raise PermissionDenied("Only analysts and admins can open cases.")
    case = Case.objects.create(title=title, owner=user)
    case.members.add(user)
    log.record(user, "open case", case.pk, title=title)
    return case
