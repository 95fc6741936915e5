from uuid import UUID

from ninja import Router, Status

from tool_runtime.tools.registry import tools
from webapp.accounts.access import UserRequest
from webapp.guard import quotas
from webapp.incidents.access import case_for, run_for
from webapp.incidents.api.schemas import CallIn, RunOut, ToolOut
from webapp.incidents.by_hand.request import call
from webapp.incidents.models import Run

router = Router(tags=["Tools"])


@router.get("/tools", response=list[ToolOut])
def list_tools(request: UserRequest) -> list[ToolOut]:
    return [
        ToolOut(name=name, description=tool.description, arguments=tool.arguments.model_json_schema())
        for name, tool in tools().items()
    ]


@router.post("/cases/{uuid:case_id}/calls", response={201: RunOut}, exclude_none=True)
def run_by_hand(request: UserRequest, case_id: UUID, body: CallIn) -> Status[Run]:
    """Run one tool, as a run of one step. Its verdict is never `clear`."""
    case = case_for(request.user, case_id)
    follows = run_for(request.user, body.follows) if body.follows else None
    return Status(201, quotas.admit_run(request.user, lambda: call(case, request.user, body.tool, body.input, follows)))
