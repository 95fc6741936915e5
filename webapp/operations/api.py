from django.core.exceptions import PermissionDenied
from ninja import Field, Router, Schema

from webapp.accounts.access import UserRequest
from webapp.operations.problems import problems
from webapp.operations.status import Status, status

router = Router(tags=["Operations"])


class OperationsOut(Schema):
    problems: list[str] = Field(description="What is wrong, the gravest first")
    status: Status


@router.get("/operations", response=OperationsOut)
def read_operations(request: UserRequest) -> OperationsOut:
    """For admins. The queues, processes, models and disks of every machine."""
    if not request.user.is_admin:
        raise PermissionDenied("Only an admin can do this.")
    now = status()
    return OperationsOut(problems=problems(now), status=now)
