"""Start children, restart those that die, and stop them all on leaving."""

import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Self

from webapp.launcher.child import Child
from webapp.launcher.command import Command
from webapp.launcher.errors import LaunchError, Stopped
from webapp.launcher.ledger import Ledger, Stages
from webapp.launcher.processes import POLL_S, kill_group

WATCH_S = 0.25
ON_DEMAND_PAUSE_S = 5.0


class Supervisor:
    def __init__(self, home: Path) -> None:
        self.logs = home / "logs"
        self._ledger = Ledger(home)
        self._stages: list[list[Child]] = []
        self._stop_asked = False
        self._on_demand: dict[str, tuple[Command, Callable[[], bool]]] = {}
        self._demanded_at: dict[str, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ledger.stop(self._records())
        for child in self._children():
            child.process.poll()

    def stop_on_signals(self) -> None:
        """A signal only sets a flag that every wait looks at, so none can fall between a start and its record."""

        def ask(*_: object) -> None:
            self._stop_asked = True

        signal.signal(signal.SIGINT, ask)
        signal.signal(signal.SIGTERM, ask)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
            signal.signal(signal.SIGHUP, ask)

    def start(self, *commands: Command) -> None:
        """Start servers side by side. They will be stopped before any that were started earlier."""
        self._stages.append([])
        for command in commands:
            self._add(command, self.logs / f"{command.name}.log")

    def on_demand(self, command: Command, is_wanted: Callable[[], bool]) -> None:
        """Have `keep_running` start it whenever it is wanted. It ends by itself."""
        self._on_demand[command.name] = command, is_wanted

    def run(self, command: Command) -> str:
        """Run a command to its end, and return its standard output."""
        with tempfile.TemporaryFile("w+") as output:
            self._finish(command, self.logs / f"{command.name}.log", output.fileno())
            output.seek(0)
            return output.read()

    def run_in_terminal(self, command: Command) -> None:
        """Run a command to its end where the user sees its progress."""
        self._finish(command, None, None)

    def wait_until(
        self,
        ready: Callable[[], bool],
        limit_s: float,
        every_s: float = POLL_S,
        was_up: Callable[[int], bool] = lambda pid: False,
    ) -> bool:
        """False once the time is up. A child that dies meanwhile is an error, or is started again if it `was_up`."""
        deadline = time.monotonic() + limit_s
        while time.monotonic() < deadline:
            for child in self._dead():
                if not was_up(child.process.pid):
                    raise child.failure(f"{child.ending()} while the site was starting")
                child.start()
                self._ledger.write(self._records())
            if ready():
                return True
            time.sleep(every_s)
        return False

    def keep_running(self, say: Callable[[str], None]) -> NoReturn:
        """Restart children that die until a signal comes. None takes the rest with it, however often it dies."""
        written = self._records()
        while True:
            for child in self._dead():
                self._mourn(child, say)
            with suppress(OSError, LaunchError):  # on a full disk, say; the next round tries again
                self._restart_those_due()
                self._meet_demand()
                if written != (records := self._records()):
                    self._ledger.write(records)
                    written = records
            time.sleep(WATCH_S)

    def child(self, name: str) -> Child:
        return next(child for child in self._children() if child.command.name == name)

    def _mourn(self, child: Child, say: Callable[[str], None]) -> None:
        is_on_demand = child.command.name in self._on_demand
        if is_on_demand:
            self._stages[-1].remove(child)
        if not is_on_demand and (pause_s := child.plan_restart()):
            say(str(child.failure(f"{child.ending()} soon after it started; trying again in {pause_s:g} s")))
        elif child.process.returncode or not is_on_demand:
            say(f"{child.ending()}; starting it again. Its log is {child.log}")

    def _restart_those_due(self) -> None:
        for child in self._children():
            if child.restart_at is not None and child.restart_at <= time.monotonic():
                child.start()

    def _meet_demand(self) -> None:
        running = {child.command.name for child in self._children()}
        for name, (command, is_wanted) in self._on_demand.items():
            has_rested = time.monotonic() - self._demanded_at.get(name, float("-inf")) >= ON_DEMAND_PAUSE_S
            if name not in running and has_rested and is_wanted():
                self._demanded_at[name] = time.monotonic()
                self._add(command, self.logs / f"{name}.log")

    def _add(self, command: Command, log: Path | None, stdout: int | None = None) -> Child:
        self._heed_signals()
        child = Child(command, log, stdout)
        self._stages[-1].append(child)
        self._ledger.write(self._records())
        return child

    def _finish(self, command: Command, log: Path | None, stdout: int | None) -> None:
        self._stages.append([])
        child = self._add(command, log, stdout)
        while child.process.poll() is None:
            self._heed_signals()
            time.sleep(POLL_S)
        self._stages.pop()
        self._heed_signals()
        if child.process.returncode:
            raise child.failure(child.ending())

    def _dead(self) -> list[Child]:
        """Those that have died since last asked."""
        dead = [child for child in self._children() if child.restart_at is None and child.process.poll() is not None]
        for child in dead:
            kill_group(child.process.pid)
        self._heed_signals()
        return dead

    def _heed_signals(self) -> None:
        if self._stop_asked:
            raise Stopped

    def _children(self) -> list[Child]:
        return [child for stage in self._stages for child in stage]

    def _records(self) -> Stages:
        return [[child.record for child in stage] for stage in self._stages]
