"""Postgres decides, Redis carries: a change to a case is committed, and only then announced."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from webapp.announcing import announce
from webapp.incidents.models import Case


class Conflict(Exception):
    """The request does not fit the present state. The message is written for the user."""


def group_of(case_id: UUID) -> str:
    return f"case.{case_id}"


@contextmanager
def changing(case_id: UUID) -> Iterator[None]:
    """A transaction that holds the case's row, so that changes to one case happen one at a time. Keep it short.

    The announcement says only that something changed. Listeners read what from Postgres, so a lost one costs time
    and nothing else.
    """
    with transaction.atomic():
        Case.objects.filter(pk=case_id).update(updated_at=timezone.now())
        announce(group_of(case_id))
        yield
