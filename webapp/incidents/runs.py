"""A run's life outside the worker: asked, kept waiting for its files, started, and ended."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from analysis.limits import check_question
from tool_runtime.errors import InputError
from tool_runtime.results import Unexamined
from webapp.accounts.models import User
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict, changing
from webapp.incidents.models import Case, File, Job, Run
from webapp.retraining import registry
from webapp.retraining.models import Pin

STALLED_AFTER = timedelta(minutes=2)
"""When a case has received no bytes for this long, its runs stop waiting for unfinished uploads."""


def ask(
    case: Case,
    user: User,
    question: str,
    *,
    follows: Run | None = None,
    file_ids: Collection[UUID] | None = None,
    policy: str | None = None,
) -> Run:
    """About the files given, or else all that the case holds now. `policy` names one that analysts may choose."""
    check_question(question.strip())
    chosen = registry.named(policy, registry.choices()) if policy else None
    if follows and (follows.case_id != case.pk or not follows.can_be_followed_up):
        raise InputError("only a finished question of the same case can be followed up")
    with changing(case.pk):
        files = list(case.files.all() if file_ids is None else case.files.filter(pk__in=file_ids))
        if file_ids is not None and len(files) != len(set(file_ids)):
            raise InputError("one of the files is not in this case")
        if all(file.state in (File.State.REFUSED, File.State.FAILED) for file in files):
            raise InputError("there is no readable video or picture to ask about")
        run = Run.objects.create(case=case, asked_by=user, question=question.strip(), follows=follows)
        run.files.set(files)
        if chosen:
            Pin.objects.create(run=run, policy=chosen)
        start_those_ready(case.pk)
    run.refresh_from_db()
    return run


def cancel(run: Run) -> None:
    """At once: its worker has lost the lease, and can store nothing more."""
    with changing(run.case_id):
        run.refresh_from_db()
        if not run.is_open:
            raise Conflict("This run has already ended.")
        end(run, Run.State.CANCELLED)
        jobs.reorder(run.case_id)


def end(run: Run, state: Run.State, error: str = "") -> None:
    run.state, run.error, run.decision, run.finished_at = state, error, None, timezone.now()
    run.save()
    run.jobs.all().delete()


def ready_to_start(case_id: UUID) -> list[Run]:
    arriving = File.objects.filter(case=case_id, received_at__gt=timezone.now() - STALLED_AFTER).exists()
    awaited = [File.State.INDEXING, File.State.UPLOADING] if arriving else [File.State.INDEXING]
    waiting = Run.objects.filter(case=case_id, state=Run.State.WAITING)
    return list(waiting.exclude(files__state__in=awaited).order_by("created_at"))


def start_those_ready(case_id: UUID) -> None:
    for run in ready_to_start(case_id):
        unread = list(run.files.exclude(state=File.State.READY))
        run.files.remove(*unread)
        run.left_out = [_left_out(file).model_dump() for file in unread]
        if run.files.exists():
            run.state = Run.State.QUEUED
            run.save()
            jobs.enqueue(Job.Kind.CALL if run.by_hand else Job.Kind.INVESTIGATE, run)
        else:
            causes = "; ".join(f"{gap['media']}: {gap['why']}" for gap in run.left_out) or "the files were removed"
            end(run, Run.State.FAILED, f"There was nothing to examine ({causes}).")
    jobs.reorder(case_id)


def _left_out(file: File) -> Unexamined:
    duration_s = file.probe["duration_s"] if file.probe else 0.0
    return Unexamined(media=file.name, start_s=0.0, end_s=duration_s, why=file.cause or "the upload was not finished")
