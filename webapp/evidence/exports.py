"""Ask for exports, and remove them."""

from functools import partial, update_wrapper

from django.db import transaction

from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.custody import deletion, erasure, log
from webapp.evidence.dossier import dossier_of
from webapp.evidence.models import Export
from webapp.evidence.plan import plain_plan, redacted_plan
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict, changing
from webapp.incidents.models import Case, Job
from webapp.storage import copies

MOST_OPEN_PER_CASE = 3
MOST_PER_CASE = 100
MOST_REDACTED_S = 30 * 60


def begin(case: Case, user: User, kind: Export.Kind, redacted: bool, remarks: str) -> Export:
    redacted = redacted or kind == Export.Kind.PREVIEW
    with changing(case.pk):
        case.refresh_from_db()
        if kind == Export.Kind.PREVIEW:
            _drop_previews(case)
        if case.exports.filter(state__in=Export.OPEN_STATES).count() >= MOST_OPEN_PER_CASE:
            raise Conflict(f"{MOST_OPEN_PER_CASE} exports of this case are under way. Wait for one to finish.")
        if case.exports.count() >= MOST_PER_CASE:
            raise Conflict(f"This case keeps {MOST_PER_CASE} exports, which is the limit. Remove one.")
        dossier = dossier_of(case, user, remarks)
        plan = redacted_plan(case, dossier) if redacted else plain_plan(dossier)
        if redacted and not plan.clips:
            raise InputError("there is no footage to blur: add a finding or a sighting, or take in the whole videos")
        if redacted and plan.length_s > MOST_REDACTED_S:
            minutes = f"{plan.length_s / 60:.0f} minutes of footage, and the limit is {MOST_REDACTED_S // 60}"
            raise InputError(f"this would blur {minutes}: take only the findings' clips, or dismiss or shorten some")
        export = case.exports.create(
            made_by=user,
            kind=kind,
            redacted=redacted,
            dossier=dossier.model_dump(mode="json"),
            plan=plan.model_dump(mode="json"),
        )
        # Long work takes a thread that no investigation or upload waits for.
        queue = "ingest" if kind == Export.Kind.PDF and not redacted else "proxy"
        jobs.enqueue_for("evidence.export", export.pk, queue, case.pk, asker=user.pk)
        action = "preview redaction" if kind == Export.Kind.PREVIEW else "export"
        log.record(user, action, case.pk, id=export.pk, format=kind, redacted=redacted, sharp=plan.subjects)
    return export


def remove(export: Export, user: User | None) -> None:
    """One that is under way is cancelled. Without a user, the site does it."""
    with changing(export.case_id):
        if Export.objects.filter(pk=export.pk, state=Export.State.DONE).exists():
            deletion.refuse_if_held(export.case_id)
        erasure.order(export.case_id, [export.folder], [])
        key = export.pk
        _delete_rows(export)
        log.record(user, "delete export", export.case_id, id=key, sha256=export.sha256)


def _drop_previews(case: Case) -> None:
    for preview in case.exports.filter(kind=Export.Kind.PREVIEW):
        transaction.on_commit(update_wrapper(partial(copies.remove, preview.folder), copies.remove), robust=True)
        _delete_rows(preview)


def _delete_rows(export: Export) -> None:
    Job.objects.filter(kind="evidence.export", subject=str(export.pk)).delete()
    Export.objects.filter(pk=export.pk).delete()
