"""Make items: of a run, of a question alone, or as a copy of another."""

from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from django.db.models import QuerySet

from analysis import records
from analysis.limits import check_question
from tool_runtime.errors import InputError
from tool_runtime.results import FirstLook
from training.trajectories import Source
from webapp.accounts.models import User
from webapp.annotations import leases
from webapp.annotations.changes import call_worker, case_locked
from webapp.annotations.desk import Desk
from webapp.annotations.models import Item
from webapp.incidents.models import Case, File, Run

MOST_CASES_LISTED = 50
MOST_QUESTIONS = 200
MOST_PREPARING = 1000


def readable_files(run: Run) -> list[File]:
    return list(run.files.filter(state=File.State.READY).defer(None))


def source_of(file: File) -> Source:
    return Source(sha256=file.sha256, look=FirstLook(**{**(file.first_look or {}), "media": file.name, "activity": []}))


def of_run(run: Run, reason: Item.Reason) -> Item:
    """Call it with the case locked. A run has one item, which keeps the most pressing of its reasons."""
    if item := run.review_items.filter(original=None).first():
        item.reason, item.withdrawn = min(item.reason, reason), False
        item.save(update_fields=["reason", "withdrawn"])
        item.copies.update(withdrawn=False)
        return item
    item = _create(run.case_id, run.question, readable_files(run), reason, run=run)
    item.earlier = [record.model_dump(mode="json", exclude_none=True) for record in run.earlier_records()]
    lay_out(item, run.step_records())
    call_worker(item)
    return item


def open_footage(user: User, words: str = "", offset: int = 0) -> list[tuple[Case, list[File]]]:
    """The newest cases that are open to review and have these words in their title, each with its readable files."""
    leases.items_for(user)
    found = Case.objects.filter(pk__in=_open_files().values("case"), title__icontains=words).order_by(
        "-created_at", "pk"
    )
    listed = {case.pk: (case, list[File]()) for case in found[offset : offset + MOST_CASES_LISTED]}
    for file in _open_files().filter(case__in=listed).only("case", "name"):
        listed[file.case_id][1].append(file)
    return list(listed.values())


def _open_files() -> QuerySet[File]:
    return File.objects.filter(case__opening__isnull=False, state=File.State.READY)


def write(user: User, case_id: UUID, file_ids: Collection[UUID], questions: Sequence[str], drafted: bool) -> list[Item]:
    """An item for each question. The policy drafts them, or else they are the user's to write."""
    preparing = leases.items_for(user).filter(state=Item.State.PREPARING).count()
    numbered = [(number, question.strip()) for number, question in enumerate(questions, start=1) if question.strip()]
    for number, question in numbered:
        try:
            check_question(question)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    unique = list(dict.fromkeys(question for _, question in numbered))
    if not 1 <= len(unique) <= MOST_QUESTIONS:
        raise InputError(f"give from 1 to {MOST_QUESTIONS} questions, one a line; there are {len(unique)}")
    if preparing + len(unique) > MOST_PREPARING:
        raise InputError(f"more than {MOST_PREPARING:,} items would wait for a worker; try again later")
    chosen = _open_files().filter(case=case_id, pk__in=file_ids).defer(None)
    refusal = InputError("choose one or more readable files of a case that is open to review")
    if not chosen.exists():  # before the lock, whose 404 would tell which cases exist
        raise refusal
    with case_locked(case_id):
        files = list(chosen)
        if not files or len(files) != len(set(file_ids)):
            raise refusal
        if drafted:
            items = [_create(case_id, q, files, Item.Reason.DRAFTED, made_by=user, drafting=0) for q in unique]
        else:
            own = {"made_by": user, "assignee": user, "state": Item.State.OPEN}
            items = [_create(case_id, question, files, Item.Reason.WRITTEN, **own) for question in unique]
        for item in items:
            call_worker(item)
    return items


def copy_of(item: Item, copy: Item.Copy, assignee: User | None = None) -> Item:
    """The same draft for another annotator, to whom it looks like any item."""
    shared = ("case_id", "run_id", "created_at", "reason", "question", "sources", "earlier", "request", "read_as")
    twin = Item.objects.create(
        **{name: getattr(item, name) for name in shared},
        suggestions=item.suggestions,
        sheet={},
        state=Item.State.OPEN,
        original=item,
        copy=copy,
        assignee=assignee,
        barred=sorted({*item.editors, *item.barred}),
    )
    twin.files.set(item.files.all())
    if (desk := Desk(item)).draft is not None:
        lay_out(twin, desk.steps(desk.draft))
    return twin


def _create(case_id: UUID, question: str, files: Sequence[File], reason: Item.Reason, **more: object) -> Item:
    sources = [source_of(file).model_dump(mode="json") for file in files]
    item = Item.objects.create(case_id=case_id, question=question, sources=sources, reason=reason, sheet={}, **more)
    item.files.set(files)
    return item


def lay_out(item: Item, steps: Iterable[records.Step]) -> None:
    """These steps become the item's draft and its sheet."""
    desk = Desk(item)
    lines = desk.sheet.paths[0]
    for step in steps:
        lines.append(desk.line_for(records.Decision.model_validate(step, from_attributes=True), lines, step.result))
    desk.store()
    desk.keep_as_draft()
    item.save()
