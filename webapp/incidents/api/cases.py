from uuid import UUID

from django.db.models import QuerySet
from ninja import Router, Status
from ninja.pagination import paginate

from webapp.accounts.access import UserRequest
from webapp.custody import log
from webapp.incidents import access
from webapp.incidents.api.schemas import CaseIn, CaseOut, CaseSummary
from webapp.incidents.models import Case

router = Router(tags=["Cases"])


@router.get("/cases", response=list[CaseSummary])
@paginate
def list_cases(request: UserRequest) -> QuerySet[Case]:
    """Those that you are a member of, the most recently changed first."""
    return access.cases_of(request.user).order_by("-updated_at")


@router.post("/cases", response={201: CaseOut})
def open_case(request: UserRequest, body: CaseIn) -> Status[Case]:
    return Status(201, access.open_case(request.user, body.title))


@router.get("/cases/{uuid:case_id}", response=CaseOut)
def get_case(request: UserRequest, case_id: UUID) -> Case:
    case = access.case_for(request.user, case_id)
    log.record_case_view(request.user, case)
    return case
