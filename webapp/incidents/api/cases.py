from uuid import UUID

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from webapp.accounts.access import UserRequest
from webapp.custody import deletion, log
from webapp.incidents import access, standing
from webapp.incidents.api.schemas import CaseIn, CaseOut, CaseSummary
from webapp.incidents.models import Case
from webapp.incidents.text import SOME_TEXT

router = Router(tags=["Cases"])


class CaseDetail(CaseOut):
    status: Case.Status
    owner: str = Field(alias="owner.username")
    legal_hold: str | None = Field(description="Its reason, while there is one")

    @staticmethod
    def resolve_legal_hold(case: Case) -> str | None:
        return case.hold.reason if hasattr(case, "hold") else None


class CaseChange(Schema):
    status: Case.Status | None = None
    owner: str | None = Field(None, max_length=150, pattern=SOME_TEXT, description="The username of a member")


@router.get("/cases", response=list[CaseSummary])
@paginate
def list_cases(request: UserRequest) -> QuerySet[Case]:
    """Those that you are a member of, the most recently changed first."""
    return access.cases_of(request.user).order_by("-updated_at")


@router.post("/cases", response={201: CaseDetail})
def open_case(request: UserRequest, body: CaseIn) -> Status[Case]:
    return Status(201, access.open_case(request.user, body.title))


@router.get("/cases/{uuid:case_id}", response=CaseDetail)
def get_case(request: UserRequest, case_id: UUID) -> Case:
    case = access.case_for(request.user, case_id)
    log.record_case_view(request.user, case)
    return case


@router.patch("/cases/{uuid:case_id}", response=CaseDetail)
def change_case(request: UserRequest, case_id: UUID, body: CaseChange) -> Case:
    case = access.case_for(request.user, case_id)
    standing.change(case, request.user, body.status, body.owner)
    return case


@router.delete("/cases/{uuid:case_id}", response={204: None})
def delete_case(request: UserRequest, case_id: UUID) -> Status[None]:
    """With its footage and all that was made from it. This cannot be undone. A case on legal hold answers 409."""
    deletion.delete_case(access.case_for(request.user, case_id), request.user)
    return Status(204, None)
