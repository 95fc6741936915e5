"""Confirm, dismiss, re-time, annotate and add findings. The custody log keeps each change."""

from uuid import UUID

from django.utils import timezone

from tool_runtime.errors import InputError
from tool_runtime.results import Box, Finding, Hazard
from tool_runtime.spans import Span
from webapp.accounts.models import User
from webapp.casework.subjects import check_place
from webapp.custody import log
from webapp.evidence.findings import finding_in
from webapp.evidence.models import Review
from webapp.incidents.changes import changing
from webapp.incidents.models import Case, File

MAX_OWN_FINDINGS = 2000


def review(
    case: Case, user: User, finding_id: UUID, decision: Review.Decision | None, span: Span | None, note: str | None
) -> None:
    """What is None stays as it is."""
    finding = finding_in(case, finding_id)
    if finding.source == "sighting":
        raise InputError("a sighting is confirmed or rejected with its subject")
    changed: dict[str, object] = {}
    with changing(case.pk):
        kept = case.reviews.filter(pk=finding_id).first() or Review(pk=finding_id, case=case)
        if decision and decision != kept.decision:
            kept.decision = changed["decision"] = decision
            undone = decision == Review.Decision.UNREVIEWED
            kept.decided_by, kept.decided_at = (None, None) if undone else (user, timezone.now())
        if span and span != (finding.start_s, finding.end_s):
            check_place(case.files.get(pk=finding.file_id), (span[0], span[0], span[1]), None)
            kept.span, changed["span"] = None if span == finding.retimed_from else list(span), span
        if note is not None and note.strip() != kept.note:
            kept.note = changed["note"] = note.strip()
        if changed:
            kept.save()
            log.record(user, "review", case.pk, finding=finding_id, label=finding.label, file=finding.file, **changed)


def add(
    file: File, user: User, label: str, hazard: Hazard | None, span: Span, at_s: float, box: Box | None, note: str
) -> UUID:
    box = check_place(file, (span[0], at_s, span[1]), box)
    place = {"start_s": span[0], "end_s": span[1], "at_s": at_s, "box": box}
    own = Finding(label=label.strip(), score=1, media=file.name, hazard=hazard, **place)
    with changing(file.case_id):
        if Review.objects.filter(case=file.case_id, own__isnull=False).count() >= MAX_OWN_FINDINGS:
            raise InputError(f"analysts have added {MAX_OWN_FINDINGS:,} findings to this case, which is the limit")
        added = Review.objects.create(
            case_id=file.case_id,
            own=own.model_dump(exclude_none=True),
            added_by=user,
            decision=Review.Decision.CONFIRMED,
            decided_by=user,
            decided_at=timezone.now(),
            note=note.strip(),
        )
        told = {"label": own.label, "file": file.name, "span": span, "note": added.note}
        log.record(user, "add finding", file.case_id, finding=added.pk, **told)
    return added.pk
