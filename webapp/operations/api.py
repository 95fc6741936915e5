from ninja import Field, Router, Schema

from webapp.accounts.access import UserRequest, require_admin
from webapp.operations.problems import problems
from webapp.operations.status import Status, status

router = Router(tags=["Operations"])


class OperationsOut(Schema):
    problems: list[str] = Field(description="What is wrong, the gravest first")
    status: Status


@router.get("/operations", response=OperationsOut)
def read_operations(request: UserRequest) -> OperationsOut:
    """For admins. The queues, processes, models and disks of every machine."""
    require_admin(request.user)
    now = status()
    return OperationsOut(problems=problems(now), status=now)
