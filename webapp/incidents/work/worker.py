"""A worker process: which jobs its threads take on, and its watch over them."""

import faulthandler
import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NoReturn

import psutil
from django.conf import settings
from django.db import Error
from django.db.models import Q

from tool_runtime.pulse import Pulse
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work.perform import perform

ALONE_AFTER_DEATHS = 2
"""A death does not say which job caused it. From then on a job runs with no other, and answers only for itself."""
ONE_AT_A_TIME = (("evidence.export",), ("datasets.freeze", "datasets.withdraw"))
"""One job of each group. They can take long, and must leave the other threads to playback copies and alerts."""
STDERR = 2
logger = logging.getLogger(__name__)


@dataclass(eq=False)
class _Task:
    job: Job
    pulse: Pulse = field(default_factory=Pulse)


class Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tasks: list[_Task] = []
        self._making_room_for: Job | None = None
        self._is_leaving = False

    def work(self, queue: str) -> None:
        """Do the queue's next job, if there is one that this process can take."""
        if not (task := self._take(queue)):
            return
        jobs.wake(queue)
        try:
            with task.pulse.listening():
                perform(task.job)
        finally:
            self._tasks.remove(task)
            jobs.wake(queue)

    def _take(self, queue: str) -> _Task | None:
        with self._lock:
            running = [task.job for task in self._tasks.copy()]
            if self._is_leaving or any(map(_is_suspect, running)) or (self._making_room_for and running):
                return None
            suspect, self._making_room_for = self._making_room_for, None
            job = suspect and jobs.claim(suspect.queue, Q(pk=suspect.pk))
            # Our own leases run out while Postgres is away, though the work goes on.
            not_ours = ~Q(pk__in=[each.pk for each in running], worker=jobs.THIS_PROCESS)
            busy = [group for group in ONE_AT_A_TIME if any(each.kind in group for each in running)]
            has_room = ~Q(kind__in=[kind for group in busy for kind in group])
            if not (job := job or jobs.claim(queue, not_ours, has_room)):
                return None
            if _is_suspect(job) and running:
                self._making_room_for = job
                jobs.hand_back(job)
                return None
            self._tasks.append(task := _Task(job))
            return task

    def leave(self) -> None:
        """Hand every job back, so that another worker goes on at once and a restart counts against none."""
        self._is_leaving = True
        with self._lock, suppress(Error):
            for task in self._tasks.copy():
                jobs.hand_back(task.job, hangs=task.job.hangs + _hangs(task))

    def start_watching(self, queues: Sequence[str]) -> None:
        threading.Thread(target=self._keep_watch, args=[queues], name="watch", daemon=True).start()

    def _keep_watch(self, queues: Sequence[str]) -> None:
        while True:
            # A call that hangs with the interpreter's lock stops this thread too. This timer needs no lock.
            faulthandler.dump_traceback_later(settings.HANG_LIMIT_S + jobs.HEARTBEAT_S, exit=True, file=STDERR)
            if hung := [task.job for task in self._tasks.copy() if _hangs(task)]:
                self._end_process(hung)
            with suppress(Error):
                wake_for_missed(queues)
            jobs.release_connection()
            time.sleep(jobs.HEARTBEAT_S)

    def _end_process(self, hung: Sequence[Job]) -> NoReturn:
        """Nothing else stops a thread. Whoever started this process starts it again."""
        try:
            logger.error("The worker ends, since these stand still: %s", ", ".join(map(str, hung)))
            faulthandler.dump_traceback(STDERR)
            self.leave()
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
        finally:
            os._exit(1)


def wake_for_missed(queues: Sequence[str]) -> None:
    """Jobs whose message was lost, whose worker died, or whose pause is over."""
    for queue in queues:
        if jobs.unclaimed().filter(queue=queue).exists():
            jobs.wake(queue)


def _is_suspect(job: Job) -> bool:
    return job.deaths >= ALONE_AFTER_DEATHS


def _hangs(task: _Task) -> bool:
    return task.pulse.silent_s > settings.HANG_LIMIT_S
