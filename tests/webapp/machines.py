"""Machines that share only a bucket, played by one process that changes its home."""

import io
import itertools
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.buckets import Seaweed
from tool_runtime.models.lock import lock_file, model_id
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import perform
from webapp.storage.store import store


class Machines:
    """It begins on the machine called `web`."""

    def __init__(self, s3: Seaweed, folder: Path, patch: pytest.MonkeyPatch) -> None:
        self._folder, self._patch, self._numbers = folder.resolve(), patch, itertools.count()
        model_id("embedder")
        models = lock_file().read_bytes()
        self.settings = s3.settings()
        for name, value in {**self.settings, "VTO_HOME": str(self._folder / "web")}.items():
            patch.setenv(name, value)
        store().write(lock_file().name, io.BytesIO(models))

    @contextmanager
    def on(self, name: str = "") -> Iterator[Path]:
        """Without a name, a new one with an empty home."""
        with self._patch.context() as patch:
            patch.setenv("VTO_HOME", str(path := self._folder / (name or f"new-{next(self._numbers)}")))
            yield path

    @contextmanager
    def cut_off(self) -> Iterator[None]:
        """The store's address refuses every connection."""
        with socket.socket() as deaf, self._patch.context() as patch:
            deaf.bind(("127.0.0.1", 0))
            patch.setenv("VTO_S3_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/vto")
            yield

    def work(self, *queues: str, on: str = "") -> None:
        """Every job on these queues, also those that wait, and each on a new machine unless one is named."""
        Job.objects.update(leased_until=None)
        for queue in queues or ("ingest", "agent", "proxy"):
            while job := jobs.claim(queue):
                with self.on(on):
                    perform(job)


def stored(key: str) -> dict[str, bytes]:
    return {each.key: b"".join(store().read(each.key)) for each in store().list(key)}


def files_with(text: bytes, folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]
