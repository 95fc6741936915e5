"""Legal holds, and every way to delete. Both take the case's row first, so a hold can never be overtaken."""

from pathlib import Path
from uuid import UUID

from django.core.exceptions import PermissionDenied

from tool_runtime.home import home
from webapp.accounts.models import User
from webapp.custody import erasure, log
from webapp.custody.models import Detail, Hold
from webapp.custody.signals import case_deleting
from webapp.incidents import runs
from webapp.incidents.changes import Conflict, changing
from webapp.incidents.models import Case, File
from webapp.storage import originals


def place_hold(case: Case, user: User, reason: str) -> None:
    with changing(case.pk):
        if Hold.objects.filter(case=case).exists():
            raise Conflict("This case is already on legal hold.")
        Hold.objects.create(case=case, reason=reason, placed_by=user)
        log.record(user, "place legal hold", case.pk, reason=reason)


def lift_hold(case: Case, user: User) -> None:
    if not user.is_admin:
        raise PermissionDenied("Only an admin can lift a legal hold. Add one to the case's members.")
    with changing(case.pk):
        if not Hold.objects.filter(case=case).delete()[0]:
            raise Conflict("This case is not on legal hold.")
        log.record(user, "lift legal hold", case.pk)


def refuse_if_held(case_id: UUID) -> None:
    """Inside `changing`."""
    if Hold.objects.filter(case=case_id).exists():
        raise Conflict("This case is on legal hold, so nothing can be deleted from it.")


def delete_case(case: Case, user: User | None) -> None:
    """Without a user, it is retention that deletes."""
    if user and not case.is_managed_by(user):
        raise PermissionDenied("Only the case's owner, or an admin among its members, can delete it.")
    case_id = case.pk
    with changing(case_id):
        if not Case.objects.filter(pk=case_id).exists():
            return
        refuse_if_held(case_id)
        files = list(case.files.all())
        paths = [Path(path) for _, kept in case_deleting.send(Case, case=case) for path in kept or ()]
        erasure.order(case_id, [home() / "originals" / str(case_id), *paths], (file.sha256 for file in files))
        Case.objects.filter(pk=case_id).delete()
        Detail.objects.filter(entry__case_id=case_id).delete()
        size_bytes = sum(file.received_bytes for file in files)
        why = "by hand" if user else "retention"
        log.record(user, log.CASE_DELETED, case_id, why=why, files=len(files), size_bytes=size_bytes)


def remove_file(file: File, user: User) -> None:
    with changing(file.case_id):
        refuse_if_held(file.case_id)
        current = File.objects.filter(pk=file.pk).first()
        if current is None:
            return
        if current.state == File.State.READY:
            raise Conflict(f"{file.name} is evidence now, and cannot be removed.")
        erasure.order(file.case_id, originals.places_of(current), [current.sha256])
        current.delete()
        runs.start_those_ready(file.case_id)
        log.record(user, "delete file", file.case_id, file=current.name, sha256=current.sha256)
