"""The one log line of each job and each request, and the ids that all lines carry meanwhile."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPMethod
from uuid import uuid4

from django.http import HttpRequest, HttpResponseBase

from webapp import logs
from webapp.incidents.models import Job

UNLOGGED = ("/healthz", "/metrics")
logger = logging.getLogger(__name__)


@contextmanager
def of_job(job: Job) -> Iterator[None]:
    """It counts as `done`, unless `logs.note(outcome=...)` says otherwise or an error escapes."""
    started = time.monotonic()
    with logs.about(job=job.pk, run=job.run_id, case=job.case_id, file=job.file_id) as noted:
        try:
            yield
        except BaseException:
            logs.note(outcome="interrupted")
            raise
        finally:
            outcome = noted.get("outcome", "done")
            facts = {"queue": job.queue, "kind": job.kind, "attempt": job.attempts, "outcome": outcome}
            _tell("job", f"{job}: {outcome}", started, facts)


class Requests:
    """Middleware. It names a request by its route, since a path may hold a secret, and would be a label without end."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started, key = time.monotonic(), uuid4().hex[:16]
        with logs.about(request=key):
            response = self._get_response(request)
            response["X-Request-ID"] = key
            if request.path not in UNLOGGED:
                route = f"/{request.resolver_match.route}" if request.resolver_match else "none"
                method = request.method if request.method in HTTPMethod.__members__ else "OTHER"
                facts = {"route": route, "method": method, "status": response.status_code}
                _tell("request", f"{method} {route}: {response.status_code}", started, facts)
        return response

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: dict[str, object]) -> None:
        named = {name: kwargs.get(f"{name}_id") for name in ("case", "run", "file")}
        logs.note(**{name: str(key)[:36] for name, key in named.items() if key})


def _tell(event: str, message: str, started: float, facts: Mapping[str, object]) -> None:
    logger.info(message, extra={"facts": {"event": event, **facts, "seconds": round(time.monotonic() - started, 4)}})
