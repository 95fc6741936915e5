"""Freeze a version, and withdraw a case from them all."""

import shutil
from collections.abc import Iterator
from typing import cast

from django.utils import timezone
from filelock import FileLock

from tool_runtime.home import home
from training.datasets import freezing, withdrawing
from training.datasets.lines import Split
from webapp.custody import log
from webapp.datasets.models import Item, Version, Withdrawal
from webapp.datasets.signals import items_withdrawn
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import Handler


def _one_at_a_time() -> FileLock:
    """A version builds on the one before, and a withdrawal must not miss one that is being written."""
    return FileLock(home() / "datasets.lock")


def freeze(job: Job) -> None:
    with _one_at_a_time():
        with jobs.committing(job):
            version = Version.objects.get(pk=job.subject)
            before = Version.objects.filter(state=Version.State.DONE).order_by("-frozen_at").first()
        shutil.rmtree(version.folder, ignore_errors=True)
        version.frozen_at = timezone.now()
        version.sha256, card = freezing.freeze(_entries(), version.folder, before.folder if before else None)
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
    for folder in (version.folder, version.folder.with_suffix(".part")):
        shutil.rmtree(folder, ignore_errors=True)


def withdraw(job: Job) -> None:
    withdrawal = Withdrawal.objects.get(pk=job.subject)
    with _one_at_a_time():
        for version in Version.objects.filter(state=Version.State.DONE):
            jobs.release_connection()
            if not version.folder.exists():
                continue
            if (lost := withdrawing.withdraw(version.folder, withdrawal.case, withdrawal.why)) != version.withdrawn:
                with jobs.committing(job):
                    Version.objects.filter(pk=version.pk).update(withdrawn=lost)
                    items_withdrawn.send(None, version=version)
    with jobs.finishing(job):
        Withdrawal.objects.filter(pk=job.subject).update(done=True, error="")


def give_up_withdrawing(job: Job, cause: str, bad_input: bool) -> None:
    """Exports stay closed until an admin tries again."""
    Withdrawal.objects.filter(pk=job.subject).update(error=cause)


HANDLERS = {"freeze": Handler(freeze, give_up_freezing), "withdraw": Handler(withdraw, give_up_withdrawing)}
