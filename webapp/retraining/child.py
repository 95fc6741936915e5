"""Run a job's subprocess while its lease holds."""

import signal
import subprocess
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError

from analysis.wording import plain
from tool_runtime.errors import InputError
from training.job import STOPPED
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.launcher.processes import kill_group

PYTHON = (sys.executable, "-P", "-u", "-m")
LOOK_EVERY_S = 1.0


def run(job: Job, module: str, file: Path) -> None:
    """An InputError has the cause of a failure. After LeaseLost, the job is gone or will be claimed again."""
    log = file.with_name("log.txt")
    command = [*PYTHON, "webapp.retraining.tether", str(file.with_name("tether.lock")), *PYTHON, module, str(file)]
    jobs.release_connection()
    with (
        log.open("ab") as output,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True) as child,
    ):
        while child.poll() is None and _holds_lease(job):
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


def _holds_lease(job: Job) -> bool:
    try:
        return Job.objects.filter(pk=job.pk, attempts=job.attempts).exists()
    except DatabaseError:
        return True
    finally:
        jobs.release_connection()
