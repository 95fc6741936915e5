"""Ask for a version, and give one out."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from itertools import chain, islice

from django.db import transaction
from django.http import StreamingHttpResponse

from tool_runtime.errors import InputError
from training.datasets import seal
from training.datasets.lines import SPLITS, Split
from webapp.accounts.models import User
from webapp.custody import log
from webapp.datasets import pool
from webapp.datasets.models import Item, Version, Withdrawal
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict
from webapp.incidents.models import Case

LINES_AT_ONCE = 50


@transaction.atomic
def freeze(user: User | None, note: str = "") -> Version:
    if not Item.objects.exists():
        raise InputError("there is nothing to freeze: no trajectory has been approved")
    if Version.objects.filter(state=Version.State.QUEUED).exists():
        raise Conflict("A version is being frozen. Wait for it.")
    version = Version.objects.create(made_by=user, note=note)
    jobs.enqueue_for("datasets.freeze", version.pk, pool.QUEUE)
    return version


def latest() -> Version | None:
    return Version.objects.filter(state=Version.State.DONE).first()


def is_current(version: Version) -> bool:
    """Whether freezing now would give the same items."""
    held = version.card["items"] + version.card["left_out"] if version.card else None
    return held == Item.objects.count() and not Item.objects.filter(approved_at__gte=version.frozen_at).exists()


def check_usable(version: Version) -> None:
    if version.state != Version.State.DONE:
        raise Conflict(f"{version} is not frozen.")
    if Withdrawal.objects.filter(done=False).exists():
        raise Conflict("A case is being withdrawn from the datasets. Try again in a moment.")


def verify(version: Version) -> int:
    check_usable(version)
    return seal.verify(version.fetched(), version.sha256)


def export(version: Version, split: Split | None, user: User) -> StreamingHttpResponse:
    """A line that does not match the manifest breaks the download off."""
    check_usable(version)
    seal.check_seal(version.fetched(), version.sha256)
    splits = [split] if split else SPLITS
    size = sum(seal.split_file(version.folder, side).stat().st_size for side in splits)
    log.record(user, "export", None, dataset=version.pk, split=split or "all", sha256=version.sha256)
    lines = chain.from_iterable(seal.verified_lines(version.folder, side) for side in splits)
    name = f"{split}.jsonl" if split else f"dataset-{version.pk}.jsonl"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(size)}
    return StreamingHttpResponse(_blocks(lines), "application/jsonl", headers=headers)


async def _blocks(lines: Iterator[bytes]) -> AsyncIterator[bytes]:
    while block := await asyncio.to_thread(b"".join, islice(lines, LINES_AT_ONCE)):
        yield block


def on_case_deleting(case: Case, **_: object) -> None:
    pool.withdraw_case(case.pk, "its case was deleted")
