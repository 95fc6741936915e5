"""Which copies are in use on this machine, so that none is dropped under a job that reads it."""

import fcntl
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TextIO

from filelock import FileLock

from tool_runtime.home import home
from webapp.storage.keys import key_of
from webapp.storage.store import NOTES, is_shared, store

RECENT_S = 120.0
"""A request holds nothing, so what it has touched is safe for this long."""
_held: ContextVar[TextIO | None] = ContextVar("held", default=None)


def notes(kind: str) -> Path:
    store()  # which refuses a home that is not one of copies
    folder = home() / NOTES / kind
    folder.mkdir(exist_ok=True)
    return folder


def unit_of(key: str) -> str:
    """What is kept or dropped whole: an original, all that is derived from one, a dataset, a training job."""
    return "/".join(key.split("/")[: 2 if key.startswith("datasets/") else 3])


def deciding() -> FileLock:
    """Held to begin a use, and to drop a copy."""
    return FileLock(notes("locks") / "deciding")


@contextmanager
def holding() -> Iterator[None]:
    """What this thread uses meanwhile stays. The list counts while it is locked, so a crash holds nothing."""
    if not is_shared():
        yield
        return
    path = notes("held") / uuid.uuid4().hex
    with deciding():
        units = path.open("w", buffering=1)
        fcntl.flock(units, fcntl.LOCK_EX)
    token = _held.set(units)
    try:
        yield
    finally:
        _held.reset(token)
        path.unlink(missing_ok=True)
        units.close()


def use(key: str) -> None:
    """Before looking whether there is a copy."""
    with deciding():
        if units := _held.get():
            print(unit_of(key), file=units)
        if "/" in key:
            with suppress(FileNotFoundError):
                os.utime(home() / unit_of(key))


def keep(path: Path) -> None:
    if is_shared():
        use(key_of(path))


def held() -> set[str]:
    """Inside `deciding`."""
    found: set[str] = set()
    for path in notes("held").iterdir():
        with suppress(FileNotFoundError), path.open() as units:
            try:
                fcntl.flock(units, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                found.update(units.read().split())
            else:
                path.unlink()
    return found


def is_recent(unit: str) -> bool:
    return time.time() - (home() / unit).stat().st_mtime < RECENT_S
