"""Run a job's subprocess while its lease holds."""

import signal
import subprocess
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path

import psutil
from django.conf import settings
from django.db import Error

from analysis.wording import plain
from tool_runtime import pulse
from tool_runtime.errors import InputError
from training.job import STOPPED
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.launcher.processes import kill_group

PYTHON = (sys.executable, "-P", "-u", "-m")
LOOK_EVERY_S = 1.0
SIGN_OF_LIFE_S = settings.HANG_LIMIT_S / 2000
"""Of processor time. The timers of a process that hangs take less, and a busy machine still gives it more."""


def run(job: Job, module: str, file: Path) -> None:
    """An InputError has the cause of a failure. After LeaseLost, the job is gone or will be claimed again."""
    log = file.with_name("log.txt")
    command = [*PYTHON, "webapp.retraining.tether", str(file.with_name("tether.lock")), *PYTHON, module, str(file)]
    jobs.release_connection()
    with (
        log.open("ab") as output,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True) as child,
    ):
        used_s = 0.0
        while child.poll() is None and _holds_lease(job):
            if abs((now_s := _processor_s(child.pid)) - used_s) >= SIGN_OF_LIFE_S:
                used_s = now_s
                pulse.beat()
            with suppress(subprocess.TimeoutExpired):
                child.wait(LOOK_EVERY_S)
    kill_group(child.pid)
    if child.returncode in (STOPPED, 128 + signal.SIGTERM, -signal.SIGTERM):
        raise jobs.LeaseLost
    if child.returncode in (128 + signal.SIGKILL, -signal.SIGKILL):
        raise InputError("its process was killed, which usually means that memory ran out")
    if child.returncode:
        with log.open(errors="replace") as lines:
            last = "".join(deque(filter(str.strip, lines), maxlen=1))
        raise InputError(plain(last)[:1000] if child.returncode == 2 else f"{plain(last)[:1000]} (see {log})")


def _processor_s(pid: int) -> float:
    """What its living descendants have used."""
    total_s = 0.0
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            total_s += sum(process.cpu_times()[:2])
    return total_s


def _holds_lease(job: Job) -> bool:
    try:
        return jobs.held(job).exists()
    except Error:
        return True
    finally:
        jobs.release_connection()
