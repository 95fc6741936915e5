from uuid import UUID

from ninja import Router, Status

from webapp.accounts.access import UserRequest
from webapp.custody import log
from webapp.guard import quotas
from webapp.incidents import runs
from webapp.incidents.access import case_for, run_for
from webapp.incidents.api.schemas import RunIn, RunOut
from webapp.incidents.models import Run

router = Router(tags=["Runs"])


@router.post("/cases/{uuid:case_id}/runs", response={201: RunOut}, exclude_none=True)
def ask(request: UserRequest, case_id: UUID, body: RunIn) -> Status[Run]:
    """The run waits for files that are still being uploaded or indexed, and starts by itself."""
    case = case_for(request.user, case_id)
    follows = run_for(request.user, body.follows) if body.follows else None
    run = quotas.admit_run(
        request.user,
        lambda: runs.ask(case, request.user, body.question, follows=follows, file_ids=body.files, policy=body.policy),
    )
    return Status(201, run)


@router.get("/runs/{uuid:run_id}", response=RunOut, exclude_none=True)
def get_run(request: UserRequest, run_id: UUID) -> Run:
    """Poll until `state` is `done`, `failed` or `cancelled`. Only `done` has a verdict."""
    run = run_for(request.user, run_id)
    log.record_case_view(request.user, run.case)
    return run


@router.post("/runs/{uuid:run_id}/cancel", response=RunOut, exclude_none=True)
def cancel(request: UserRequest, run_id: UUID) -> Run:
    run = run_for(request.user, run_id)
    runs.cancel(run)
    return run
