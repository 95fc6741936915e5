"""Remove from the store what deleted rows stood for. Each step may be done twice."""

import logging
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from tool_runtime.errors import Unavailable
from tool_runtime.home import home
from webapp.custody import log
from webapp.custody.models import Erasure
from webapp.incidents import jobs
from webapp.incidents.models import Case, File
from webapp.storage import copies
from webapp.storage.models import Identity, Shard

REPEATED_FOR = timedelta(days=1)
"""A worker that was busy with the case may write to the cache before it learns that its job is gone."""
logger = logging.getLogger(__name__)


def order(case_id: UUID, paths: Iterable[Path], hashes: Iterable[str]) -> None:
    """Inside the deleting transaction. It is done at the commit; the job stands in if this process dies first."""
    relative = [path.relative_to(home()) for path in paths]
    if any(len(path.parts) < 2 or ".." in path.parts for path in relative):
        raise ValueError(f"Not one case's own: {relative}")
    erasure = Erasure.objects.create(
        case_id=case_id, paths=[str(path) for path in relative], hashes=sorted(set(filter(None, hashes)))
    )
    transaction.on_commit(lambda: carry_out(erasure), robust=True)
    jobs.enqueue_for("custody.erase", erasure.pk, "ingest")


def carry_out(erasure: Erasure) -> None:
    """What cannot be removed is logged, shown to admins, and tried again each hour."""
    if not erasure.done and not Case.objects.filter(pk=erasure.case_id).exists():
        _tell_every_machine_to_forget()
    Shard.objects.filter(sha256__in=erasure.hashes).exclude(sha256__in=File.objects.values("sha256")).delete()
    removed = [_remove(path) for path in _paths(erasure)]
    with transaction.atomic():
        if all(removed) and Erasure.objects.filter(pk=erasure.pk, done=False).update(done=True):
            log.record(None, "erase from disk", erasure.case_id)


def repeat_all() -> None:
    for erasure in Erasure.objects.all():
        carry_out(erasure)
    Erasure.objects.filter(done=True, created_at__lt=timezone.now() - REPEATED_FOR).delete()


def forget_words() -> None:
    """The vectors of all that anyone has typed."""
    _tell_every_machine_to_forget()
    _remove(home() / "cache" / "texts")


def _tell_every_machine_to_forget() -> None:
    Identity.objects.update(forgettings=F("forgettings") + 1)


def _paths(erasure: Erasure) -> Iterator[Path]:
    yield from (home() / path for path in erasure.paths)
    cache = home() / "cache"
    shared = set(File.objects.filter(sha256__in=erasure.hashes).values_list("sha256", flat=True))
    yield from (cache / "media" / sha256 for sha256 in erasure.hashes if sha256 not in shared)
    if not erasure.done and not Case.objects.filter(pk=erasure.case_id).exists():
        # These hold the names and words of whoever asked, with no record of who it was. They are quick to make again.
        for sha256 in shared:
            yield from (cache / "media" / sha256).glob("*-result.json")
        yield from (cache / "texts", cache / "hashes")


def _remove(path: Path) -> bool:
    try:
        copies.remove(path)
    except (OSError, Unavailable):
        logger.exception("%s could not be erased", path)
        return False
    return True
