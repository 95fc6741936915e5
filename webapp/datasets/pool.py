"""The approved trajectories, which freezes read."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from training.trajectories import Trajectory
from webapp.accounts.models import User
from webapp.datasets.models import Item, Withdrawal
from webapp.incidents.models import Case


def put(trajectory: Trajectory, case: Case, approved_by: User | None) -> None:
    """It replaces any trajectory of the same id."""
    body = trajectory.model_copy(update={"case": str(case.pk)}).model_dump_json(exclude_none=True)
    fields = {"case": str(case.pk), "body": body, "imported": False, "side": ""}
    Item.objects.update_or_create(
        id=trajectory.id, defaults={**fields, "approved_by": approved_by, "approved_at": timezone.now()}
    )


def remove(trajectory_id: str) -> None:
    """Versions that hold it keep it."""
    Item.objects.filter(pk=trajectory_id).delete()


@transaction.atomic
def withdraw_case(case_id: UUID, why: str) -> None:
    Item.objects.filter(case=str(case_id)).delete()
    Withdrawal.objects.create(case=str(case_id), why=why)
