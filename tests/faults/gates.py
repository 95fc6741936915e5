"""Hold work of the site's at the moment when it opens a file, so that a fault is sure to find it in flight."""

import json
from pathlib import Path
from uuid import uuid4

import psutil

from tool_runtime.cache import replacing
from webapp.launcher.processes import is_alive


class Gate:
    def __init__(
        self, folder: Path, role: str, pattern: str, *, skip: int = 0, begun: bool = False, kills: bool = False
    ) -> None:
        """Each process of the role opens `skip` such paths, and waits at the next or, with `kills`, dies there.

        With `begun`, only a file that has bytes in it counts.
        """
        self._path = folder / f"{role}-{uuid4().hex}.gate"
        self._terms = {"pattern": pattern, "skip": skip, "begun": begun, "kills": kills}
        _write(self._path, json.dumps(self._terms))

    def tighten(self) -> None:
        """Let none by, so that work which is taken over stops at the same place."""
        _write(self._path, json.dumps(self._terms | {"skip": 0}))

    def marks(self) -> list[Path]:
        """One for each thread that is held, or died here."""
        return list(self._path.parent.glob(f"{self._path.stem}.*.held"))

    def holding(self) -> int:
        """How many threads."""
        return sum(_lives(int(mark.name.split(".")[1])) for mark in self.marks())

    def hang(self) -> None:
        """The threads that are held never go on, nor give a sign of life."""
        for mark in self.marks():
            mark.unlink(missing_ok=True)

    def open(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def is_shut(self) -> bool:
        return self._path.exists()


def put_clock_forward(folder: Path, pid: int, seconds: float) -> None:
    path = folder / f"{pid}.clock"
    _write(path, str(seconds + (float(path.read_text()) if path.exists() else 0)))


def _write(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text)


def _lives(pid: int) -> bool:
    try:
        return is_alive(psutil.Process(pid))
    except psutil.NoSuchProcess:
        return False
