"""One running child and its log."""

import os
import signal
import time
from pathlib import Path

import psutil

from webapp.launcher.command import Command
from webapp.launcher.errors import LaunchError
from webapp.launcher.processes import ProcessRecord

TAIL_BYTES = 4000
TAIL_LINES = 8
SHORT_LIFE_S = 10.0
PAUSES_S = (0, 0, 0, 1, 2, 4, 8, 15)


class Child:
    def __init__(self, command: Command, log: Path | None, stdout: int | None = None) -> None:
        self.command = command
        self.log = log
        self._stdout = stdout
        self._short_lives = 0
        self.restart_at: float | None = None
        self.start()

    def plan_restart(self) -> float:
        """The pause, which grows while the child keeps dying soon after it starts."""
        self._short_lives = self._short_lives + 1 if time.monotonic() - self._started_at < SHORT_LIFE_S else 0
        pause_s = PAUSES_S[min(self._short_lives, len(PAUSES_S) - 1)]
        self.restart_at = time.monotonic() + pause_s
        return pause_s

    def start(self) -> None:
        self._log_start = _end_of(self.log) if self.log else 0
        self.process = self.command.spawn(self.log, self._stdout)
        self._started_at, self.restart_at = time.monotonic(), None
        self.record = ProcessRecord(
            name=self.command.name,
            pid=self.process.pid,
            started=psutil.Process(self.process.pid).create_time(),
            stop_signal=self.command.stop_signal,
            grace_s=self.command.grace_s,
        )

    def ending(self) -> str:
        code = self.process.returncode
        how = f"was ended by a signal ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
        return f"`{self.command.name}` {how}"

    def failure(self, what: str) -> LaunchError:
        """An error that ends with what this run of the child last wrote."""
        if not (self.log and self.log.exists()):
            return LaunchError(f"{what}.")
        with self.log.open("rb") as file:
            file.seek(max(self._log_start, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            lines = file.read().decode(errors="replace").strip().splitlines()[-TAIL_LINES:]
        return LaunchError("\n    ".join([f"{what}. Its log is {self.log}", *lines]))


def _end_of(log: Path) -> int:
    """The offset at which new lines will begin."""
    log.parent.mkdir(exist_ok=True)
    return log.stat().st_size if log.exists() else 0
