"""For a case's members: say what you make of a report, and let annotators at it."""

from uuid import UUID

from ninja import Field, Router, Schema

from webapp.accounts.access import UserRequest
from webapp.annotations import cases
from webapp.annotations.api.schemas import Note
from webapp.annotations.models import Opening
from webapp.incidents.access import case_for, run_for

router = Router()


class ReasonIn(Schema):
    reason: Note = ""


class FeedbackOut(Schema):
    right: bool | None = Field(description="Your own mark, if you gave one")
    reason: str
    review: str | None = Field(description="The state of the run's item, if it is in review")


class OpeningOut(Schema):
    open: bool
    items: int = Field(description="How many of the case's items are in review")


@router.get("/runs/{uuid:run_id}/feedback", response=FeedbackOut)
def feedback(request: UserRequest, run_id: UUID) -> FeedbackOut:
    run = run_for(request.user, run_id)
    own = run.feedback.filter(user=request.user).first()
    state = run.review_items.filter(original=None, withdrawn=False).values_list("state", flat=True).first()
    return FeedbackOut(right=own.right if own else None, reason=own.reason if own else "", review=state)


@router.post("/runs/{uuid:run_id}/right", response=FeedbackOut)
def mark_right(request: UserRequest, run_id: UUID, body: ReasonIn) -> FeedbackOut:
    cases.mark(run_for(request.user, run_id), request.user, True, body.reason)
    return feedback(request, run_id)


@router.post("/runs/{uuid:run_id}/wrong", response=FeedbackOut)
def mark_wrong(request: UserRequest, run_id: UUID, body: ReasonIn) -> FeedbackOut:
    """In a case that is open to review, the run goes to the front of the queue."""
    cases.mark(run_for(request.user, run_id), request.user, False, body.reason)
    return feedback(request, run_id)


@router.post("/runs/{uuid:run_id}/review", response=FeedbackOut)
def send_for_review(request: UserRequest, run_id: UUID) -> FeedbackOut:
    """Whoever then holds its item sees the run and its footage."""
    cases.send(run_for(request.user, run_id), request.user)
    return feedback(request, run_id)


@router.get("/cases/{uuid:case_id}/review", response=OpeningOut)
def opening(request: UserRequest, case_id: UUID) -> OpeningOut:
    case = case_for(request.user, case_id)
    items = case.review_items.filter(original=None, withdrawn=False)
    return OpeningOut(open=Opening.objects.filter(case=case).exists(), items=items.count())


@router.post("/cases/{uuid:case_id}/review/open", response=OpeningOut)
def open_to_review(request: UserRequest, case_id: UUID) -> OpeningOut:
    cases.set_open(case_for(request.user, case_id), request.user, True)
    return opening(request, case_id)


@router.post("/cases/{uuid:case_id}/review/close", response=OpeningOut)
def close_to_review(request: UserRequest, case_id: UUID) -> OpeningOut:
    """Its items leave the queue, and later datasets. Those already frozen keep them."""
    cases.set_open(case_for(request.user, case_id), request.user, False)
    return opening(request, case_id)
