"""Do one claimed job, and turn any failure into a wait, or into a cause that the analyst can read."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import InterfaceError, OperationalError
from django.utils.module_loading import import_string

from analysis.policies.base import PolicyError
from tool_runtime import pulse
from tool_runtime.errors import InputError, MediaError, ModelError
from webapp import logs
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work import by_hand, ingest, investigation, playback
from webapp.operations import events
from webapp.outages import outage_behind
from webapp.storage import choices

MOST_DEATHS = 4
MOST_HANGS = 2
MOST_WAITS = 720
"""About a day, with the usual lease."""
MOST_WAITS_FOR_A_MODEL = 12
"""About a quarter of an hour. A question that failed can be asked again, of another policy."""
NEVER_WAIT = ("retraining.switch",)
"""An admin is watching, and a policy should not enter service at some later time."""
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Handler:
    do: Callable[[Job], None]
    give_up: Callable[[Job, str, bool], None]
    """Given the cause, and whether the input is to blame. It runs in the transaction that ends the job."""


HANDLERS: dict[str, Handler] = {
    Job.Kind.OPEN: Handler(ingest.open_file, ingest.give_up),
    Job.Kind.INDEX: Handler(ingest.index, ingest.give_up),
    Job.Kind.FINISH: Handler(ingest.finish, ingest.give_up),
    Job.Kind.REPACKAGE: Handler(playback.prepare, playback.give_up),
    Job.Kind.TRANSCODE: Handler(playback.prepare, playback.give_up),
    Job.Kind.INVESTIGATE: Handler(investigation.run_agent, investigation.give_up),
    Job.Kind.CALL: Handler(by_hand.run_call, investigation.give_up),
}


def perform(job: Job) -> None:
    with events.of_job(job):
        _perform(job)


def _perform(job: Job) -> None:
    if job.deaths >= MOST_DEATHS:
        _give_up(job, f"its worker died {MOST_DEATHS} times while working on it, so it was set aside")
        logs.note(outcome="set_aside")
    elif job.hangs >= MOST_HANGS:
        minutes = f"{settings.HANG_LIMIT_S / 60:g} minutes"
        _give_up(job, f"work on it stood still for {minutes}, {MOST_HANGS} times, so it was set aside")
        logs.note(outcome="set_aside")
    else:
        with jobs.heartbeat(job):
            try:
                with choices.for_a_job():
                    _handler(job).do(job)
            except jobs.LeaseLost:
                logger.info("%s was cancelled or taken over", job)
                logs.note(outcome="interrupted")
                _outlasting_postgres(lambda: jobs.hand_back(job))  # still ours if only its subprocess was stopped
            except Exception as error:
                _meet(job, error)


def _meet(job: Job, error: Exception) -> None:
    most_waits = MOST_WAITS_FOR_A_MODEL if isinstance(error, PolicyError) else MOST_WAITS
    outage = outage_behind(error)
    if outage and job.waits < most_waits and job.kind not in NEVER_WAIT:
        logger.warning("%s waits: %s", job, outage)
        logs.note(outcome="interrupted")
        _outlasting_postgres(lambda: _put_off(job, outage))
    elif outage:
        _give_up(job, outage)
    elif isinstance(error, MediaError):
        _give_up(job, error.cause if job.file_id else str(error), bad_input=True)
    elif isinstance(error, InputError | ModelError):
        _give_up(job, str(error))
    else:
        logger.error("%s failed", job, exc_info=error)
        plain = isinstance(error, OSError) and error.strerror
        _give_up(job, f"the server met a fault ({plain or type(error).__name__}); its log has the details")


def _handler(job: Job) -> Handler:
    app, _, name = job.kind.rpartition(".")
    handlers: dict[str, Handler] = import_string(f"webapp.{app}.work.HANDLERS") if app else HANDLERS
    return handlers[name]


def _put_off(job: Job, outage: str) -> None:
    with jobs.committing(job):
        jobs.hand_back(job, jobs.LEASE * min(2**job.waits / 6, 4), waits=job.waits + 1, held_up=outage)


def _give_up(job: Job, cause: str, bad_input: bool = False) -> None:
    def end() -> None:
        with jobs.finishing(job), suppress(ObjectDoesNotExist):
            _handler(job).give_up(job, cause, bad_input)

    logs.note(outcome="refused" if bad_input else "failed")
    _outlasting_postgres(end)


def _outlasting_postgres(change: Callable[[], None]) -> None:
    """A lease that was left to run out would count as the worker's death."""
    while True:
        try:
            with suppress(jobs.LeaseLost):
                change()
        except (OperationalError, InterfaceError):
            jobs.release_connection()
            time.sleep(jobs.HEARTBEAT_S)
            pulse.beat()
        else:
            return
