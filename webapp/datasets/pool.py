"""The approved trajectories, which freezes read."""

from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from training.datasets import importing
from training.datasets.importing import Fault, Imported
from training.trajectories import Trajectory
from webapp.accounts.models import User
from webapp.custody import log
from webapp.datasets.models import Item, Version, Withdrawal
from webapp.incidents import jobs
from webapp.incidents.models import Case

QUEUE = "ingest"
"""Not `training`, where a deleted case's items could wait for hours."""
BATCH = 100


def put(trajectory: Trajectory, case: Case, approved_by: User | None) -> None:
    """It replaces any trajectory of the same id."""
    body = trajectory.model_copy(update={"case": str(case.pk)}).model_dump_json(exclude_none=True)
    Trajectory.model_validate_json(body)  # one that cannot be read back would stop every freeze
    fields = {"case": str(case.pk), "body": body, "imported": False, "side": ""}
    Item.objects.update_or_create(
        id=trajectory.id, defaults={**fields, "approved_by": approved_by, "approved_at": timezone.now()}
    )


def remove(trajectory_id: str) -> None:
    """Versions that hold it keep it."""
    Item.objects.filter(pk=trajectory_id).delete()


@transaction.atomic
def withdraw_case(case_id: UUID | str, why: str) -> None:
    """From the pool at once, and from every version by a job. Until that is done, nothing is exported."""
    removed, _ = Item.objects.filter(case=str(case_id)).delete()
    withdrawal = Withdrawal.objects.create(case=str(case_id), why=why, done=not (removed or Version.objects.exists()))
    if not withdrawal.done:
        jobs.enqueue_for("datasets.withdraw", withdrawal.pk, QUEUE)


@transaction.atomic
def retry_withdrawals() -> None:
    for withdrawal in Withdrawal.objects.exclude(error="").select_for_update():
        Withdrawal.objects.filter(pk=withdrawal.pk).update(error="")
        jobs.enqueue_for("datasets.withdraw", withdrawal.pk, QUEUE)


class BadLine(BaseModel):
    line: int
    cause: str


class ImportReport(BaseModel):
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    bad_lines: list[BadLine] = []
    detail: str = ""


@transaction.atomic
def import_lines(stream: importing.Stream, user: User) -> ImportReport:
    """All of them, or with any bad line none."""
    report, first_seen = ImportReport(), dict[str, int]()
    lines = importing.parse(stream)
    while len(report.bad_lines) < importing.MOST_FAULTS and (batch := list(islice(lines, BATCH))):
        faults = [line for line in batch if isinstance(line, Fault)]
        faults += _store([line for line in batch if isinstance(line, Imported)], first_seen, user, report)
        report.bad_lines += [BadLine(**fault._asdict()) for fault in sorted(faults)]
    if report.bad_lines or not first_seen:
        transaction.set_rollback(True)
        bad_lines = report.bad_lines[: importing.MOST_FAULTS]
        causes = [f"Line {bad.line}: {bad.cause}" for bad in bad_lines] or ["The file has no lines."]
        return ImportReport(bad_lines=bad_lines, detail="\n".join(["Nothing was imported.", *causes]))
    report.detail = f"{report.added:,} added, {report.replaced:,} replaced, {report.unchanged:,} already here."
    log.record(user, "import", None, added=report.added, replaced=report.replaced)
    return report


def _store(lines: list[Imported], first_seen: dict[str, int], user: User, report: ImportReport) -> Iterator[Fault]:
    present = Item.objects.in_bulk([line.trajectory.id for line in lines])
    cases = {line.trajectory.case for line in lines}
    withdrawn = set(Withdrawal.objects.filter(case__in=cases).values_list("case", flat=True))
    items = []
    for number, trajectory, split in lines:
        old = present.get(trajectory.id)
        if first_seen.setdefault(trajectory.id, number) != number:
            yield Fault(number, f"line {first_seen[trajectory.id]} has the same id")
        elif old and old.trajectory == trajectory:
            report.unchanged += 1
        elif trajectory.case in withdrawn:
            yield Fault(number, "its case has been withdrawn from this site's datasets")
        elif old and not old.imported:
            yield Fault(number, "a different trajectory with this id was approved on this site")
        else:
            report.added, report.replaced = report.added + (not old), report.replaced + bool(old)
            body = trajectory.model_dump_json(exclude_none=True)
            items.append(
                Item(
                    id=trajectory.id, case=trajectory.case, body=body, imported=True, side=split or "", approved_by=user
                )
            )
    changing = ["case", "body", "side", "approved_by", "approved_at"]
    Item.objects.bulk_create(items, update_conflicts=True, unique_fields=["id"], update_fields=changing)
