"""Note what footage a case is owed, keep it from being pruned, and queue its collection once it exists."""

import logging
import os
import shutil
import time
from datetime import datetime, timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from tool_runtime.home import home
from tool_runtime.live import ring
from webapp.incidents import jobs
from webapp.incidents.models import Case
from webapp.storage.store import is_shared
from webapp.watching.models import Excerpt, Source

BEFORE = timedelta(seconds=20)
BEFORE_A_FAULT = timedelta(seconds=60)
AFTER = timedelta(seconds=10)
SEQUEL = timedelta(seconds=60)
MOST_FOR_REPEATS = 10
WRITTEN_WITHIN = timedelta(seconds=1)
ORPHANED_AFTER_S = 60
SENT_WITHIN = timedelta(minutes=10)
UNSENT = "the watcher's machine has not sent it yet"
SHIPPED_FILE = "file"
logger = logging.getLogger(__name__)


def want_stretch(source: Source, case: Case, at: datetime, *, is_new: bool, before: timedelta = BEFORE) -> None:
    """Round a new alert, to be investigated. For its repeats, whatever the case does not have yet."""
    owed = case.excerpts.order_by("until")
    if is_new:
        if owed.exclude(question="").filter(since__lte=at, until__gte=at + AFTER / 2).exists():
            return
        since, until, question = at - before, at + AFTER, source.question
    else:
        last = owed.last()
        if (last and last.until >= at + AFTER / 2) or owed.count() >= MOST_FOR_REPEATS:
            return
        since, until, question = max(last.until, at - before) if last else at - before, at + SEQUEL, ""
    hold(case.excerpts.create(source=source, source_name=source.name, since=since, until=until, question=question))


def want_file(source: Source, case: Case, path: Path) -> None:
    now = timezone.now() - WRITTEN_WITHIN
    excerpt = case.excerpts.create(
        source=source, source_name=source.name, since=now, until=now, path=os.fsencode(path), question=source.question
    )
    if is_shared():
        excerpt.held.mkdir(parents=True, exist_ok=True)  # which says that it is this machine's to send


def due(since: timedelta = WRITTEN_WITHIN) -> QuerySet[Excerpt]:
    return Excerpt.objects.filter(state=Excerpt.State.WAITING, until__lte=timezone.now() - since)


def queue_those_due() -> None:
    """With a bucket, the machine that holds one queues it, however late."""
    if is_shared():
        due(SENT_WITHIN).filter(fault="").update(fault=UNSENT)
        return
    for excerpt in due():
        hold(excerpt)
        queue(excerpt)


@transaction.atomic
def queue(excerpt: Excerpt) -> None:
    if Excerpt.objects.filter(pk=excerpt.pk, state=excerpt.state).update(state=Excerpt.State.QUEUED, fault=""):
        jobs.enqueue_for("watching.collect", excerpt.pk, "ingest", excerpt.case_id)


def in_its_folder(excerpt: Excerpt) -> Path | None:
    """A watched folder's file, unless it has gone or become a link."""
    path = path_of(excerpt)
    return path if path.resolve() == path and path.is_file() else None


def path_of(excerpt: Excerpt) -> Path:
    return Path(os.fsdecode(bytes(excerpt.path)))


def held_for(case: Case, **_: object) -> list[Path]:
    """What goes when the case is deleted."""
    return [excerpt.held for excerpt in case.excerpts.all()]


def wanted_folders() -> set[Path]:
    owed = Excerpt.objects.exclude(state=Excerpt.State.DONE)
    return {*(source.ring for source in Source.objects.all()), *(excerpt.held for excerpt in owed)}


def sweep() -> None:
    """Rings age even when nothing writes to them, and nothing outlasts its camera or its case."""
    wanted = wanted_folders()
    for folder in (home() / "live").glob("*/*"):
        if folder in wanted and folder.parent.name == "rings":
            ring.prune(folder, time.time())
        elif folder not in wanted and time.time() - folder.stat().st_mtime > ORPHANED_AFTER_S:
            shutil.rmtree(folder, ignore_errors=True)


def name_of(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def stem_of(source_name: str, at: datetime) -> str:
    return f"{source_name.replace('/', '-').replace(chr(92), '-')} {at:%Y%m%dT%H%M%S}Z"


def hold(excerpt: Excerpt) -> None:
    if excerpt.source and not excerpt.path:
        try:
            ring.hold(excerpt.source.ring, excerpt.held, excerpt.since.timestamp(), excerpt.until.timestamp())
        except OSError:
            logger.exception("An alert's footage could not be held")
