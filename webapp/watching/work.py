"""Put an excerpt in its case, and ask the standing question of it."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from tool_runtime.errors import InputError, Unavailable
from tool_runtime.live import ring
from tool_runtime.media.source import sha256_of
from webapp.casework.clocks import set_clock
from webapp.incidents import jobs, runs, uploads
from webapp.incidents.models import File, Job
from webapp.incidents.work.perform import Handler
from webapp.storage import copies
from webapp.storage.store import is_shared
from webapp.watching.changes import announce
from webapp.watching.excerpts import SHIPPED_FILE, in_its_folder, name_of, path_of, stem_of
from webapp.watching.models import Excerpt


def collect(job: Job) -> None:
    excerpt = Excerpt.objects.select_related("case__owner").get(pk=job.subject)
    case = excerpt.case
    jobs.release_connection()
    copies.fetch(excerpt.held)
    if excerpt.path:
        files = [_from_folder(excerpt)]
    elif not (files := list(_from_ring(excerpt))) and excerpt.question:
        raise InputError("none was recorded")
    with jobs.finishing(job):
        if excerpt.question:
            runs.ask(case, case.owner, excerpt.question, file_ids={file.pk for file in files})
        _finish(job)
    with suppress(OSError, Unavailable):  # a sweep takes what is left
        copies.remove(excerpt.held)


def give_up(job: Job, cause: str, bad_input: bool) -> None:
    _finish(job, cause)


def _finish(job: Job, fault: str = "") -> None:
    Excerpt.objects.filter(pk=job.subject).update(state=Excerpt.State.DONE, fault=fault)
    announce()


def _from_folder(excerpt: Excerpt) -> File:
    case, name = excerpt.case, name_of(path_of(excerpt))
    path = excerpt.held / SHIPPED_FILE if is_shared() else in_its_folder(excerpt)
    if not (path and path.exists()):
        raise InputError(f"{name} is no longer in the folder")
    return case.files.filter(sha256=sha256_of(path)).first() or uploads.add_file(case, case.owner, path, name)


def _from_ring(excerpt: Excerpt) -> Iterator[File]:
    """A job that was cut off has added some of them already."""
    case = excerpt.case
    excerpt.held.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=excerpt.held) as scratch:
        for unix_time, path in ring.clips_of(ring.segments_in(excerpt.held), Path(scratch)):
            started_at = datetime.fromtimestamp(unix_time, UTC)
            name = f"{stem_of(excerpt.source_name, started_at)}.mkv"
            file = case.files.filter(sha256=sha256_of(path)).first() or uploads.add_file(case, case.owner, path, name)
            set_clock(file, excerpt.source_name, started_at, "UTC")
            yield file


HANDLERS = {"collect": Handler(collect, give_up)}
