"""Code works on paths in the home, and these keep a path and the store alike. On local files most do nothing."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from tool_runtime import pulse
from tool_runtime.cache import replacing
from webapp.storage import using
from webapp.storage.base import Stored
from webapp.storage.keys import key_of, path_of
from webapp.storage.store import here, is_shared, store


def fetch(path: Path) -> Path:
    """Make this file or folder what the store has, which may be nothing."""
    if is_shared():
        using.use(key := key_of(path))
        with lock(key):
            _pull(key)
    return path


def publish(path: Path, without: Iterable[Path] = ()) -> None:
    """Make the store's file or folder what this one is.

    Files go in the order that they were written, and removals last, so a cut leaves what a crash could have left.
    """
    if not is_shared():
        return
    key, skipped = key_of(path), tuple(f"{key_of(each)}/" for each in without)
    own = [each for each in here().list(key) if not f"{each.key}/".startswith(skipped)]
    stored = {each.key: each for each in store().list(key) if not f"{each.key}/".startswith(skipped)}
    # The clock is coarse, and it is a JSON file that says that a checkpoint is whole.
    for file in sorted(own, key=lambda each: (each.written_at, each.key.endswith(".json"))):
        if not _is_copy(file, stored.pop(file.key, None)):
            with suppress(FileNotFoundError):
                upload(path_of(file.key))
                _note(file, store().find(file.key))
    for gone in stored:
        store().remove(gone)


@contextmanager
def editing(path: Path) -> Iterator[None]:
    """Fetch, and publish unless the change fails. Callers keep other machines from changing it meanwhile."""
    if not is_shared():
        yield
        return
    using.use(key := key_of(path))
    with lock(key):
        _pull(key)
        yield
        publish(path)


@contextmanager
def glance(path: Path) -> Iterator[Path]:
    """A file as the store has it now, if at all. This machine's own, which a job may be writing, is left alone."""
    if not is_shared():
        yield path
        return
    with TemporaryDirectory(dir=using.notes("scratch")) as folder:
        with suppress(FileNotFoundError), (copy := Path(folder, path.name + ".part")).open("wb") as file:
            file.writelines(store().read(key_of(path)))
            copy.rename(copy.with_name(path.name))
        yield Path(folder, path.name)


def remove(path: Path) -> None:
    """From here and from the store. Other machines drop their copies by themselves."""
    drop(key_of(path))
    if is_shared():
        store().remove(key_of(path))


def drop(key: str) -> None:
    """From this machine only."""
    here().remove(key)
    if is_shared():
        here().remove(key_of(_note_of(key)))


def drop_outdated(key: str) -> None:
    stored = {each.key: each for each in store().list(key)}
    for file in list(here().list(key)):
        if not _is_copy(file, stored.get(file.key)):
            drop(file.key)


def upload(path: Path) -> None:
    with path.open("rb") as content:
        store().write(key_of(path), content)


def download(key: str) -> None:
    save(store().read(key), path_of(key))


def save(blocks: Iterable[bytes], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(blocks)


def lock_of(key: str) -> FileLock:
    """Among this machine's threads and processes."""
    return FileLock(using.notes("locks") / hashlib.sha256(key.encode()).hexdigest()[:32])


@contextmanager
def lock(key: str) -> Iterator[None]:
    """Waiting for another's download is no hang."""
    held = lock_of(key)
    while not held.is_locked:
        pulse.beat()
        with suppress(Timeout):
            held.acquire(timeout=1)
    try:
        yield
    finally:
        held.release()


def _pull(key: str) -> None:
    own = {each.key: each for each in here().list(key)}
    stored = list(store().list(key))
    for gone in own.keys() - {each.key for each in stored}:
        drop(gone)
    if not stored:
        drop(key)
    for each in stored:
        with suppress(FileNotFoundError):
            if not _is_copy(own.get(each.key), each):
                download(each.key)
            elif own[each.key].written_at == each.written_at.replace(microsecond=0):
                continue
            # Large weights are known by their time, so every machine's copy takes the store's.
            os.utime(path_of(each.key), (at := int(each.written_at.timestamp()), at))
            _note(here().find(each.key), each)


def _note_of(key: str) -> Path:
    return using.notes("versions") / key


def _note(own: Stored | None, stored: Stored | None) -> None:
    if own and stored:
        _note_of(own.key).parent.mkdir(parents=True, exist_ok=True)
        _note_of(own.key).write_text(f"{own.version} {stored.version}")


def _is_copy(own: Stored | None, stored: Stored | None) -> bool:
    """Whether neither has changed since one was made from the other."""
    try:
        return bool(own and stored and _note_of(own.key).read_text() == f"{own.version} {stored.version}")
    except FileNotFoundError:
        return False
