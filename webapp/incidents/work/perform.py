"""Do one claimed job, and turn any failure into a cause that the analyst can read."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError
from django.utils.module_loading import import_string

from analysis.policies.base import PolicyError
from tool_runtime.errors import InputError, MediaError, ModelError
from webapp.incidents import jobs
from webapp.incidents.models import Job
from webapp.incidents.work import by_hand, ingest, investigation, playback

MOST_ATTEMPTS = 3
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
    if job.attempts > MOST_ATTEMPTS:
        _give_up(job, f"work on it was cut off {MOST_ATTEMPTS} times, so it was set aside")
        return
    try:
        with jobs.heartbeat(job):
            _handler(job).do(job)
    except jobs.LeaseLost:
        logger.info("%s was cancelled or taken over", job)
    except (OperationalError, InterfaceError):
        logger.exception("%s lost Postgres, and is taken up again when its lease ends", job)
    except MediaError as error:
        _give_up(job, error.cause if job.file_id else str(error), bad_input=True)
    except (InputError, ModelError, PolicyError) as error:
        _give_up(job, str(error))
    except Exception as error:
        logger.exception("%s failed", job)
        plain = isinstance(error, OSError) and error.strerror
        _give_up(job, f"the server met a fault ({plain or type(error).__name__}); its log has the details")


def _handler(job: Job) -> Handler:
    app, _, name = job.kind.rpartition(".")
    handlers: dict[str, Handler] = import_string(f"webapp.{app}.work.HANDLERS") if app else HANDLERS
    return handlers[name]


def _give_up(job: Job, cause: str, bad_input: bool = False) -> None:
    with suppress(jobs.LeaseLost), jobs.finishing(job):
        _handler(job).give_up(job, cause, bad_input)
