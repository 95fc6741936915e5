"""Stop a child with all that it started, also a child of a launcher that was killed."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil
from pydantic import BaseModel

POLL_S = 0.05
CLOCK_SLACK_S = 2.0
KILL_WAIT_S = 5.0


class ProcessRecord(BaseModel):
    """Enough to find a process again. The start time tells it from a stranger that has since got its id."""

    name: str
    pid: int
    started: float
    stop_signal: int
    grace_s: float

    def find(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(process.create_time() - self.started) < CLOCK_SLACK_S and is_alive(process):
                return process
        return None


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_group(leader_pid: int) -> None:
    """Kill what a child has left in its process group, such as a worker's ffmpeg."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader_pid, signal.SIGKILL)


def stop_together(records: Sequence[ProcessRecord]) -> None:
    """Ask them all to stop, wait for the longest grace, then kill whatever is left of them and their descendants."""
    running = [(record, process) for record in records if (process := record.find())]
    leaders = [process for _, process in running]
    family = list(leaders)
    for record, process in running:
        with suppress(psutil.Error):
            family += process.children(recursive=True)
            process.send_signal(record.stop_signal)
    _wait(leaders, max((record.grace_s for record, _ in running), default=0))
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    for process in leaders:
        kill_group(process.pid)
    _wait(family, KILL_WAIT_S)


def _wait(processes: Sequence[psutil.Process], limit_s: float) -> None:
    deadline = time.monotonic() + limit_s
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(POLL_S)
