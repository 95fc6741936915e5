"""With a bucket, a job's folder follows it there: for its page, and for whichever machine goes on with it."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.db import Error
from filelock import FileLock

from tool_runtime import pulse
from tool_runtime.errors import Unavailable
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.storage import copies
from webapp.storage.store import is_shared

EVERY_S = 2.0
WHOLE = "policy-is-whole"
"""A bucket cannot take a folder in one step, so this follows the policy's last file."""
logger = logging.getLogger(__name__)


@contextmanager
def mirrored(job: Job, folder: Path) -> Iterator[None]:
    if not is_shared():
        yield
        return
    with FileLock(folder / "tether.lock"):  # an earlier run on this machine may still be writing
        pass
    copies.fetch(folder)
    if not (folder / WHOLE).exists():
        shutil.rmtree(folder / "policy", ignore_errors=True)
    try:
        with _sending(job, folder):
            yield
    except Exception:
        with suppress(Unavailable, Error):
            _send_what_was_saved(job, folder)
        raise
    while not _send_all(job, folder):
        pulse.beat()
        time.sleep(EVERY_S)


@contextmanager
def _sending(job: Job, folder: Path) -> Iterator[None]:
    stopped = threading.Event()

    def send() -> None:
        while not stopped.wait(EVERY_S):
            with suppress(Unavailable, Error):  # the job goes on, and the next round catches up
                if _is_ours(job) and not (folder / "policy").exists():
                    copies.publish(folder, without=[folder / "policy"])

    thread = threading.Thread(target=send, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def _send_what_was_saved(job: Job, folder: Path) -> None:
    """Unless the work has gone to another. A withdrawal may since have cleaned what a cancelled job has written."""
    if _is_ours(job):
        copies.publish(folder, without=[folder / "policy"])
    elif (folder / "checkpoints").exists() and not Job.objects.filter(kind=job.kind, subject=job.subject).exists():
        copies.publish(folder, without=[folder / "policy", folder / "progress.jsonl"])


def _send_all(job: Job, folder: Path) -> bool:
    """Hours of training are worth waiting here for, where they lie."""
    if not _is_ours(job):
        raise jobs.LeaseLost
    try:
        if (folder / "policy").exists():
            copies.publish(folder / "policy")
            (folder / WHOLE).touch()
        copies.publish(folder)
    except Unavailable as error:
        logger.warning("%s waits: %s", job, error)
        return False
    return True


def _is_ours(job: Job) -> bool:
    try:
        return jobs.held(job).exists()
    finally:
        jobs.release_connection()
