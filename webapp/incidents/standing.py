"""A case's status and owner."""

from django.core.exceptions import PermissionDenied

from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.custody import log
from webapp.incidents.changes import changing
from webapp.incidents.models import Case


def change(case: Case, user: User, status: Case.Status | None, owner_name: str | None) -> None:
    with changing(case.pk):
        case.refresh_from_db()
        changed: dict[str, str] = {}
        if owner_name not in (None, case.owner.username):
            if not case.is_managed_by(user):
                raise PermissionDenied("Only the case's owner, or an admin among its members, can hand it over.")
            owner = case.members.filter(username=owner_name).first()
            if owner is None or not owner.works_on_cases:
                raise InputError("the owner must be an analyst or admin who is a member of the case")
            case.owner, changed["owner"] = owner, owner.username
        if status and status != case.status:
            case.status = changed["status"] = status
        if changed:
            case.save(update_fields=["status", "owner"])
            log.record(user, "change case", case.pk, **changed)
