"""From a sheet to the pool that datasets are frozen from: submitted by one person, and approved by another."""

from typing import Literal
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from analysis.report import report
from analysis.wording import listing
from tool_runtime.errors import InputError
from training.trajectories import Marks, Trajectory
from webapp.accounts.models import User
from webapp.annotations import leases, measures
from webapp.annotations.changes import locked
from webapp.annotations.desk import Desk
from webapp.annotations.intake import copy_of
from webapp.annotations.models import Item, Rules
from webapp.annotations.readiness import obstacles
from webapp.datasets import pool
from webapp.incidents.changes import Conflict

State = Item.State
ORIGINS: dict[int, Literal["written", "drafted"]] = {Item.Reason.WRITTEN: "written", Item.Reason.DRAFTED: "drafted"}


def submit(item_id: UUID, user: User, version: int, leave_open: bool = False) -> Item:
    """Accepts every step. With `leave_open`, the author holds that the leads still open are not worth following."""
    with locked(item_id) as item:
        leases.claim_for_change(item, user, version, State.OPEN)
        desk, rules = Desk(item), Rules.current()
        if obstacle := next(obstacles(desk), None):
            raise InputError(obstacle)
        if not leave_open and (leads := [lead.tool for path in desk.sheet.paths for lead in desk.leads(path)]):
            raise InputError(f"Still open: {listing(leads)}. Follow each, or submit with `leave_open`.")
        if not desk.sheet.verdict and desk.verdict == "inconclusive" and desk.leads(desk.sheet.paths[0]):
            raise InputError("With a check left open the tools can only say inconclusive, so set the true verdict.")
        for line in desk.lines:
            line.accepted = True
        desk.store()
        measures.sum_up(desk)
        is_first = item.submitted_at is None
        item.author, item.submitted_at, item.editors = user, timezone.now(), sorted({*item.editors, user.pk})
        _hand_on(item, State.COMPARED if item.copy else State.SUBMITTED)
        if not item.copy and is_first and _is_due_a_second_opinion(item, rules):
            copy_of(item, Item.Copy.SECOND)
        if not item.copy and not rules.second_person:
            _approve(item, user)
    return item


def _is_due_a_second_opinion(item: Item, rules: Rules) -> bool:
    done = Item.objects.filter(copy="").exclude(submitted_at=None).count()
    is_due = (done + 1) * rules.double_percent // 100 > done * rules.double_percent // 100
    return is_due and leases.reviewers().exclude(pk__in=item.editors).exists()


def approve(item_id: UUID, user: User, version: int) -> Item:
    with locked(item_id) as item:
        leases.claim_for_change(item, user, version, State.SUBMITTED)
        if user.pk in item.editors and Rules.current().second_person:
            raise Conflict("You worked on this item, so a second person must approve it.")
        _approve(item, user)
    return item


def _approve(item: Item, user: User) -> None:
    item.approver, item.approved_at = user, timezone.now()
    item.past, item.future, item.return_note = [], [], ""
    _hand_on(item, State.APPROVED)
    restore(item)


def send_back(item_id: UUID, user: User, version: int, note: str) -> Item:
    if not note:
        raise InputError("say what the author should change")
    with locked(item_id) as item:
        leases.claim_for_change(item, user, version, State.SUBMITTED)
        item.return_note, item.returns = f"{user}: {note}", item.returns + 1
        _hand_on(item, State.OPEN, leases.reviewers().filter(pk=item.author_id or 0).first())
    return item


def reopen(item_id: UUID, user: User) -> Item:
    """Undo the last thing done to an item: a submission, an approval or a drop. The user then holds it."""
    with locked(item_id) as item:
        if item.leased_to not in (None, user.pk):
            raise Conflict(leases.why_not_held(item, user))
        if item.is_barred(user):
            raise Conflict(leases.SEEN)
        if item.state in (State.SUBMITTED, State.COMPARED) and user.pk == item.author_id:
            _hand_on(item, State.OPEN)
        elif item.state == State.APPROVED and (user.is_admin or user.pk == item.approver_id):
            pool.remove(str(item.pk))
            item.approver, item.approved_at, item.gold = None, None, False
            _hand_on(item, State.OPEN if user.pk in item.editors else State.SUBMITTED)
        elif item.state == State.DROPPED and not item.copy and (user.is_admin or user.pk == item.made_by_id):
            _hand_on(item, State.OPEN)
        else:
            raise Conflict(f"This item is {item.stage}, and that is not yours to undo.")
        leases.hand_over(item, user)
    return item


def set_gold(item_id: UUID, user: User, gold: bool) -> Item:
    if not user.is_admin:
        raise PermissionDenied("Only an admin can choose gold items.")
    with locked(item_id) as item:
        if item.state != State.APPROVED:
            raise Conflict("Only an approved item can be gold.")
        item.gold, item.barred = gold, sorted({*item.barred, user.pk})
    return item


def _hand_on(item: Item, state: Item.State, assignee: User | None = None) -> None:
    item.state, item.assignee, item.skipped_by, item.version = state, assignee, [], item.version + 1
    leases.release(item)


def restore(item: Item) -> None:
    """Put an item in the pool, if it is approved."""
    if item.state == State.APPROVED:
        pool.put(trajectory_of(item), item.case, item.approver)


def trajectory_of(item: Item) -> Trajectory:
    desk = Desk(item)
    lines, *others = desk.sheet.paths
    scores = desk.sheet.scores
    return Trajectory(
        id=str(item.pk),
        case=str(item.case_id),
        question=desk.question,
        paraphrases=[paraphrase.text for paraphrase in desk.sheet.paraphrases],
        sources=desk.sources,
        earlier=desk.earlier,
        steps=desk.steps(lines),
        other_paths=[desk.steps(path) for path in others],
        answer=report(desk.episode(lines), "").answer,
        verdict=item.verdict,
        events=desk.events,
        wrong_results=[number for number, line in enumerate(lines, start=1) if line.wrong],
        origin=ORIGINS.get(item.reason, "run"),
        draft=None if desk.draft is None else desk.steps(desk.draft),
        marks=Marks.model_validate(scores.model_dump()) if scores.logic else None,
        edited=bool(item.edited),
        second_person=item.approver_id not in item.editors,
    )
