"""A file's own bytes: appended as they arrive, and checked against their hash wherever they are copied."""

import fcntl
import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from tool_runtime.errors import InputError
from webapp.storage import copies, using
from webapp.storage.keys import key_of
from webapp.storage.models import Piece
from webapp.storage.store import is_shared, store

if TYPE_CHECKING:
    from webapp.incidents.models import File


class Lost(InputError):
    """Never a MediaError, since the file as it was sent is not to blame."""


def places_of(file: "File") -> tuple[Path, Path]:
    """The whole, and the folder of its pieces."""
    return file.path, file.path.with_suffix(".pieces")


@contextmanager
def turn(file: "File") -> Iterator[None]:
    """One sender at a time appends to a local file. Pieces never overwrite each other, and need no turns."""
    if is_shared():
        yield
        return
    file.path.parent.mkdir(parents=True, exist_ok=True)
    with file.path.open("ab") as stored:
        fcntl.flock(stored, fcntl.LOCK_EX)
        yield


def append(file: "File", blocks: Iterable[bytes]) -> Piece | None:
    """Store bytes after those acknowledged, in the file's `turn`. A piece counts once the caller has saved it."""
    start = file.received_bytes
    if not is_shared():
        with file.path.open("ab") as stored:
            if stored.tell() < start:  # it began in a bucket, or has been lost
                stored.writelines(acknowledged(file, stored.tell()))
            stored.truncate(start)  # whatever lies past it was never acknowledged
            stored.writelines(blocks)
            stored.flush()
            os.fsync(stored)
        return None
    with TemporaryFile(dir=using.notes("scratch")) as spool:
        for block in blocks:
            spool.write(block)
        if not (size_bytes := spool.tell()):
            return None
        key = key_of(places_of(file)[1] / uuid.uuid4().hex)
        store().write(key, spool)
    return Piece(file=file, start=start, stop=start + size_bytes, key=key)


def acknowledged(file: "File", start: int = 0) -> Iterator[bytes]:
    """From the whole as far as that goes, and then from the pieces."""
    pieces, key = list(file.pieces.order_by("start").values_list("start", "stop", "key")), key_of(file.path)
    with suppress(FileNotFoundError):
        whole = store().find(key)
        for first, stop, source in [(0, min(whole.size_bytes if whole else 0, file.received_bytes), key), *pieces]:
            for block in store().read(source, start - first, stop - first) if first <= start < stop else ():
                start += len(block)
                yield block
    if start < file.received_bytes:
        raise Lost(f"{file.name} is missing from the file store; restore it from a backup")


def fetch(file: "File") -> Path:
    """Of a file that has all arrived."""
    if is_shared():
        using.use(key := key_of(file.path))
        if not file.path.exists():
            with copies.lock(key):
                if not file.path.exists():
                    _copy(file)
    return file.path


def join(file: "File") -> None:
    """Put the whole in the place of its pieces."""
    if not file.pieces.exists():
        return
    whole = store().find(key_of(file.path))
    if not whole or whole.size_bytes != file.size_bytes:
        if is_shared():
            copies.upload(fetch(file))
        else:
            _copy(file)
    store().remove(key_of(places_of(file)[1]))
    file.pieces.all().delete()


def _copy(file: "File") -> None:
    try:
        copies.save(_checked(file), file.path)
    except Lost:  # another machine may have joined the pieces under us
        copies.save(_checked(file), file.path)
    file.path.chmod(0o400)


def _checked(file: "File") -> Iterator[bytes]:
    digest = hashlib.sha256()
    for block in acknowledged(file):
        digest.update(block)
        yield block
    if file.sha256 and digest.hexdigest() != file.sha256:
        raise Lost(f"{file.name} has changed in the file store: its hash does not match; restore it from a backup")
