"""The default store: the home itself."""

import os
import shutil
from collections.abc import Generator, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from tool_runtime.cache import replacing
from webapp.storage.base import BLOCK_BYTES, Stored
from webapp.storage.keys import checked


class LocalStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def list(self, key: str) -> Iterator[Stored]:
        """Hidden folders hold files that are being written."""
        if stored := self.find(key):
            yield stored
        for top, folders, names in os.walk(self.root / checked(key), onerror=_unless_absent):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            under = Path(top).relative_to(self.root).as_posix()
            yield from filter(None, (self.find(f"{under}/{name}") for name in sorted(names)))

    def find(self, key: str) -> Stored | None:
        path = self.root / checked(key)
        with suppress(FileNotFoundError):
            if path.is_file():
                stat = path.stat()
                written_at = datetime.fromtimestamp(stat.st_mtime, UTC)
                return Stored(key, stat.st_size, written_at, f"{stat.st_ino}-{stat.st_size}-{stat.st_mtime_ns}")
        return None

    def read(self, key: str, start: int = 0, stop: int | None = None) -> Generator[bytes, None, None]:
        with (self.root / checked(key)).open("rb") as file:
            file.seek(start)
            while block := file.read(BLOCK_BYTES if stop is None else min(BLOCK_BYTES, stop - file.tell())):
                yield block

    def write(self, key: str, content: IO[bytes]) -> None:
        with replacing(self.root / checked(key)) as scratch, scratch.open("wb") as file:
            shutil.copyfileobj(content, file, BLOCK_BYTES)

    def remove(self, key: str) -> None:
        path = self.root / checked(key)
        while path.is_dir() and not path.is_symlink():
            with suppress(FileNotFoundError):  # another process may be at it too
                shutil.rmtree(path)
        path.unlink(missing_ok=True)


def _unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error
