"""Keep the children's logs to a bounded size while they run, and pass them on where that is asked."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webapp import logs

MOST_BYTES = 20_000_000
OLD_LOGS = 5
EVERY_S = 0.5


class Keeper:
    def __init__(self, folder: Path, echo: Callable[[str], None] | None) -> None:
        self._folder, self._echo = folder, echo
        self._echoed = {log: log.stat().st_size for log in folder.glob("*.log")}

    def round(self) -> None:
        for log in self._folder.glob("*.log"):
            with suppress(OSError):  # on a full disk, it is tried again
                is_long = log.stat().st_size > MOST_BYTES
                if self._echo:
                    self._pass_on(log, self._echo)
                elif is_long:
                    _set_aside(log)
                if is_long:
                    os.truncate(log, 0)  # in place, since the child holds it open for appending
                    self._echoed[log] = 0

    def _pass_on(self, log: Path, echo: Callable[[str], None]) -> None:
        with log.open("rb") as file:
            file.seek(self._echoed.get(log, 0))
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._echoed[log] = file.tell()
                if text := line.decode(errors="replace").rstrip():
                    echo(text if text.startswith('{"time":') else logs.line(time.time(), log.stem, text))


def _set_aside(log: Path) -> None:
    draft = shutil.copyfile(log, f"{log}.0")
    for number in reversed(range(1, OLD_LOGS)):
        with suppress(FileNotFoundError):
            Path(f"{log}.{number}").replace(f"{log}.{number + 1}")
    Path(draft).replace(f"{log}.1")


@contextmanager
def keeping(folder: Path, echo: Callable[[str], None] | None) -> Iterator[None]:
    keeper, stopped = Keeper(folder, echo), threading.Event()

    def keep() -> None:
        while not stopped.wait(EVERY_S):
            keeper.round()
        keeper.round()

    thread = threading.Thread(target=keep, name="logs", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
