"""The job that makes an export."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tool_runtime.media.source import sha256_of
from webapp.custody import log
from webapp.evidence.dossier import Dossier
from webapp.evidence.models import Export
from webapp.evidence.packing import pack
from webapp.evidence.pdf.document import write_pdf
from webapp.evidence.pictures import make_pictures
from webapp.evidence.plan import Plan
from webapp.incidents import jobs
from webapp.incidents.models import File, Job
from webapp.incidents.work.perform import Handler
from webapp.storage import copies, turns, using
from webapp.storage.keys import key_of
from webapp.storage.store import is_shared

REPORT_EVERY_S = 1.0


def make(job: Job) -> None:
    with jobs.committing(job):
        Export.objects.filter(pk=job.subject).update(state=Export.State.RUNNING)
        export = Export.objects.select_related("case", "made_by").get(pk=job.subject)
        files = {file.pk: file for file in File.objects.filter(case=export.case_id)}
    dossier, plan = Dossier.model_validate(export.dossier), Plan.model_validate(export.plan)
    using.keep(export.folder)
    shutil.rmtree(export.folder, ignore_errors=True)  # what an attempt that was cut off left
    export.folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=export.folder, ignore_cleanup_errors=True) as scratch:
        folder, made = Path(scratch, "contents"), Path(scratch, "bundle.zip")
        folder.mkdir()
        library = {key: files[key].media for key in {clip.file_id for clip in plan.clips} & files.keys()}
        with_clips = export.kind != Export.Kind.PDF
        split = 50 if export.kind == Export.Kind.BUNDLE and not export.redacted else 95
        report = _reporter(job, 0, split)
        warnings = make_pictures(plan, library, folder, report, redacted=export.redacted, with_clips=with_clips)
        if export.kind == Export.Kind.PREVIEW:
            made = folder
        else:
            pdf = folder / "report.pdf"
            write_pdf(dossier, plan, folder, pdf, warnings, redacted=export.redacted)
            if export.kind == Export.Kind.BUNDLE:
                pack(export, files, folder, made, _reporter(job, split, 99))
            else:
                made = pdf
            with made.open("rb") as written:
                os.fsync(written)
            export.sha256, export.size_bytes = sha256_of(made), made.stat().st_size
        export.state, export.percent, export.warnings = Export.State.DONE, 100, warnings
        _store(job, export, made)
    if is_shared():
        copies.drop(key_of(export.folder))


def _store(job: Job, export: Export, made: Path) -> None:
    """In turns, or a worker that has lost the job could write over the file whose hash was recorded."""
    with turns.site_wide(f"export {export.pk}"):
        with jobs.committing(job):
            made.replace(export.path)
        copies.publish(export.path)
        with jobs.finishing(job):
            export.save()
            if export.sha256:
                log.record(None, "export made", export.case_id, id=export.pk, sha256=export.sha256)


def _reporter(job: Job, least: int, most: int) -> Callable[[float], None]:
    """Each report also stops the work if it was cancelled."""
    last_s, percent = time.monotonic(), least

    def report(share: float) -> None:
        nonlocal last_s, percent
        percent = max(percent, round(least + (most - least) * min(share, 1)))
        if time.monotonic() - last_s >= REPORT_EVERY_S:
            if not jobs.renew(job):
                raise jobs.LeaseLost
            Export.objects.filter(pk=job.subject).update(percent=percent)
            jobs.release_connection()
            last_s = time.monotonic()

    return report


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    for export in Export.objects.filter(pk=job.subject):
        export.state, export.error = Export.State.FAILED, cause
        export.save()
        shutil.rmtree(export.folder, ignore_errors=True)


HANDLERS = {"export": Handler(make, give_up)}
