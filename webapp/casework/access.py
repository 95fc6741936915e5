"""Subjects and sightings exist only for their case's members."""

from uuid import UUID

from django.shortcuts import get_object_or_404

from webapp.accounts.models import User
from webapp.casework.models import Sighting, Subject
from webapp.incidents.access import cases_of


def subject_for(user: User, subject_id: UUID) -> Subject:
    return get_object_or_404(Subject, pk=subject_id, case__in=cases_of(user))


def sighting_for(user: User, sighting_id: UUID) -> Sighting:
    return get_object_or_404(Sighting, pk=sighting_id, subject__case__in=cases_of(user))
