"""What reaches the queue from a case: reports that analysts send, and runs drawn once its owner has opened it."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q

from analysis.episode import Episode
from analysis.request import Request
from tool_runtime.errors import InputError
from tool_runtime.tools.registry import tools
from webapp.accounts.models import User
from webapp.annotations import approval, intake
from webapp.annotations.changes import case_locked
from webapp.annotations.desk import open_calls
from webapp.annotations.models import Feedback, Item, Opening, Rules
from webapp.custody import log
from webapp.datasets import pool
from webapp.incidents.changes import Conflict
from webapp.incidents.models import Case, Run

MOST_DRAWN_AT_ONCE = 200
Reason = Item.Reason


def mark(run: Run, user: User, right: bool, reason: str) -> None:
    if run.is_open:
        raise Conflict("This run has not ended yet.")
    with case_locked(run.case_id):
        Feedback.objects.update_or_create(run=run, user=user, defaults={"right": right, "reason": reason})
        in_review = (
            Opening.objects.filter(case=run.case_id).exists() or run.review_items.filter(withdrawn=False).exists()
        )
        if not right and in_review and not why_unfit(run):
            intake.of_run(run, Reason.DISPUTED)


def send(run: Run, user: User) -> Item:
    """Annotators then see this run and its footage, whether or not the case is open to review."""
    if run.is_open:
        raise Conflict("This run has not ended yet.")
    with case_locked(run.case_id):
        if objection := why_unfit(run):
            raise InputError(objection)
        was_withdrawn = run.review_items.filter(original=None, withdrawn=True).exists()
        item = intake.of_run(run, Reason.DISPUTED if run.feedback.filter(right=False).exists() else Reason.SENT)
        if was_withdrawn:  # or else it would count as a new approval, and could start a scheduled job
            approval.restore(item)
        log.record(user, "send for review", run.case_id, run=run.pk)
    return item


def why_unfit(run: Run) -> str:
    if run.by_hand:
        return "a tool that was run by hand is not a trajectory to correct"
    return "" if intake.readable_files(run) else "this run has no readable footage to review"


def set_open(case: Case, user: User, is_open: bool) -> None:
    """Closing takes every item of the case out of the queue and the pool. Opening brings them back."""
    if user.pk != case.owner_id:
        raise PermissionDenied("Only its owner can open a case to review, or close it.")
    with case_locked(case.pk):
        approved = case.review_items.filter(state=Item.State.APPROVED, withdrawn=is_open)
        for item in approved.iterator():
            approval.restore(item) if is_open else pool.remove(str(item.pk))
        if is_open:
            Opening.objects.get_or_create(case=case)
            case.review_items.update(withdrawn=False)
        else:
            Opening.objects.filter(case=case).delete()
            case.review_items.update(withdrawn=True, holder=None, leased_until=None)
        log.record(user, "open to review" if is_open else "close to review", case.pk)
    if is_open:
        draw(case.pk)


def draw_all() -> None:
    ended = Run.objects.filter(case=OuterRef("case"), finished_at__gt=OuterRef("drawn_until"))
    for case_id in Opening.objects.filter(Q(drawn_until=None) | Exists(ended)).values_list("case", flat=True):
        draw(case_id)


def draw(case_id: UUID) -> None:
    """Runs end while their case is locked, so none can end unseen behind `drawn_until`."""
    with case_locked(case_id):
        if not (opening := Opening.objects.filter(case=case_id).first()):
            return
        ended = Run.objects.filter(case=case_id).exclude(finished_at=None).order_by("finished_at")
        if opening.drawn_until:
            ended = ended.filter(finished_at__gt=opening.drawn_until)
        for run in ended[:MOST_DRAWN_AT_ONCE]:
            opening.drawn_until = run.finished_at
            if not why_unfit(run) and (reason := _reason_to_draw(run)):
                intake.of_run(run, reason)
        opening.save()


def _reason_to_draw(run: Run) -> Item.Reason | None:
    if run.feedback.filter(right=False).exists():
        return Reason.DISPUTED
    if run.state == Run.State.FAILED:
        return Reason.FAILED
    looks = {file.name: intake.source_of(file).look for file in intake.readable_files(run)}
    started = run.step_count or run.state == Run.State.DONE
    if started and open_calls(Episode(run.question, Request(), looks, tools(), steps=tuple(run.step_records()))):
        return Reason.LEAD
    if run.verdict == "inconclusive":
        return Reason.INCONCLUSIVE
    sampled = run.state == Run.State.DONE and run.pk.int % 100 < Rules.current().sample_percent
    return Reason.SAMPLE if sampled else None
