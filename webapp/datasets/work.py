"""Freeze a version, and withdraw a case from them all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

from django.utils import timezone
from filelock import FileLock

from tool_runtime.errors import Unavailable
from tool_runtime.home import home
from training.datasets import freezing, withdrawing
from training.datasets.lines import Split
from webapp.custody import log
from webapp.datasets.models import Item, Version, Withdrawal
from webapp.datasets.signals import items_withdrawn
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import Handler
from webapp.storage import copies, turns, using


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """A version builds on the one before, and a withdrawal must not miss one that is being written.

    The site's lock comes first, as waiting for it shows signs of life. The file's outlasts a restart of Postgres.
    """
    with turns.site_wide("datasets"), FileLock(home() / "datasets.lock"):
        yield


def freeze(job: Job) -> None:
    with _one_at_a_time():
        with jobs.committing(job):
            version = Version.objects.get(pk=job.subject)
            before = Version.objects.filter(state=Version.State.DONE).order_by("-frozen_at").first()
        using.keep(version.folder)
        using.keep(version.folder.with_suffix(".part"))
        shutil.rmtree(version.folder, ignore_errors=True)
        version.frozen_at = timezone.now()
        version.sha256, card = freezing.freeze(_entries(), version.folder, before.fetched() if before else None)
        copies.publish(version.folder)
        version.state, version.card = Version.State.DONE, card.model_dump()
        with jobs.finishing(job):
            version.save()
            log.record(version.made_by, "freeze", None, dataset=version.pk, sha256=version.sha256)


def _entries() -> Iterator[freezing.Entry]:
    for body, side in Item.objects.order_by("id").values_list("body", "side").iterator(chunk_size=200):
        yield freezing.Entry(body, cast(Split | None, side or None))
    jobs.release_connection()


def give_up_freezing(job: Job, cause: str, bad_input: bool) -> None:
    version = Version.objects.get(pk=job.subject)
    version.state, version.error = Version.State.FAILED, cause
    version.save()
    for folder in (version.folder.with_suffix(".part"), version.folder):
        with suppress(OSError, Unavailable):
            copies.remove(folder)


def withdraw(job: Job) -> None:
    withdrawal = Withdrawal.objects.get(pk=job.subject)
    with _one_at_a_time():
        for unfrozen in Version.objects.exclude(state=Version.State.DONE):  # what a freeze that was cut off left
            copies.remove(unfrozen.folder)
        for version in Version.objects.filter(state=Version.State.DONE):
            jobs.release_connection()
            with copies.editing(version.folder):
                if not version.folder.exists():
                    continue
                lost = withdrawing.withdraw(version.folder, withdrawal.case, withdrawal.why)
            if lost != version.withdrawn:
                with jobs.committing(job):
                    Version.objects.filter(pk=version.pk).update(withdrawn=lost)
                    items_withdrawn.send(None, version=version)
    with jobs.finishing(job):
        Withdrawal.objects.filter(pk=job.subject).update(done=True, error="")


def give_up_withdrawing(job: Job, cause: str, bad_input: bool) -> None:
    """Exports stay closed until an admin tries again."""
    Withdrawal.objects.filter(pk=job.subject).update(error=cause)


HANDLERS = {"freeze": Handler(freeze, give_up_freezing), "withdraw": Handler(withdraw, give_up_withdrawing)}
