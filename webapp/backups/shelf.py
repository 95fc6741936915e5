"""The folder that a site's backups share. Each content lies there once, under its hash.

A backup exists from the moment that its manifest has its name, which is after all that it lists is on disk.
"""

import fcntl
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tool_runtime.errors import InputError
from tool_runtime.media.source import sha256_of
from webapp.backups.manifest import Item, Manifest


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.added_bytes = 0
        self._contents, self._manifests = folder / "contents", folder / "manifests"

    @contextmanager
    def writing(self) -> Iterator[None]:
        for folder in (self.folder, self._contents, self._manifests):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _private(self.folder / "lock") as lock:
            self._lock(lock, fcntl.LOCK_EX)
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """It changes nothing, so the folder may be read-only."""
        path = self.folder / "lock"
        with (path if path.exists() else Path(os.devnull)).open("rb") as lock:
            self._lock(lock, fcntl.LOCK_SH)
            yield

    def manifests(self) -> list[Path]:
        """Oldest first."""
        return sorted(self._manifests.glob("[0-9]*.jsonl"))

    def path_of(self, sha256: str) -> Path:
        return self._contents / sha256[:2] / sha256

    def holds(self, sha256: str, size_bytes: int) -> bool:
        path = self.path_of(sha256)
        return path.is_file() and path.stat().st_size == size_bytes

    def is_intact(self, item: Item) -> bool:
        try:
            return self.holds(item.sha256, item.size_bytes) and sha256_of(self.path_of(item.sha256)) == item.sha256
        except PermissionError:
            raise
        except OSError:  # a bad sector
            return False

    def add(self, key: str, blocks: Iterable[bytes]) -> Item:
        digest = hashlib.sha256()
        with self.draft("content") as file:
            for block in blocks:
                file.write(block)
                digest.update(block)
            item = Item(key=key, sha256=digest.hexdigest(), size_bytes=file.tell())
            if not self.holds(item.sha256, item.size_bytes):
                self.added_bytes += item.size_bytes
            _settle(file, self.path_of(item.sha256))
        return item

    @contextmanager
    def draft(self, name: str) -> Iterator[IO[bytes]]:
        """Its name is fixed, so that the next backup clears what a killed one left."""
        path = self._contents / f"{name}.part"
        try:
            with _private(path) as file:
                yield file
        finally:
            path.unlink(missing_ok=True)

    def publish(self, draft: IO[bytes], name: str) -> Manifest:
        _settle(draft, path := self._manifests / f"{name}.jsonl")
        return Manifest.read(path)

    def prune(self, newest: Manifest, keep: int | None) -> None:
        """Remove all but `keep` backups, and then every content that none lists."""
        older = [path for path in reversed(self.manifests()) if path != newest.path]
        for path in older[keep - 1 :] if keep else ():
            path.unlink()
        _sync(self._manifests)
        listed = {bytes.fromhex(item.sha256) for path in self.manifests() for item in Manifest.read(path).items()}
        for path in self._contents.glob("??/" + "[0-9a-f]" * 64):
            if bytes.fromhex(path.name) not in listed:
                path.unlink()

    def _lock(self, file: IO[bytes], how: int) -> None:
        try:
            fcntl.flock(file, how | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another backup, check or restore is at work in {self.folder}.") from None


@contextmanager
def opened(path: Path) -> Iterator[tuple[Shelf, Manifest]]:
    """The backup whose manifest this is, or the newest in this folder."""
    shelf = Shelf(path.resolve().parents[1] if path.is_file() else path)
    with shelf.reading():
        if not (found := [path] if path.is_file() else shelf.manifests()):
            raise InputError(f"There is no finished backup in {path}.")
        yield shelf, Manifest.read(found[-1])


def _private(path: Path) -> IO[bytes]:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def _settle(draft: IO[bytes], path: Path) -> None:
    draft.flush()
    os.fsync(draft)
    if not path.parent.exists():
        path.parent.mkdir(mode=0o700)
        _sync(path.parents[1])
    Path(draft.name).replace(path)
    _sync(path.parent)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
