"""Prometheus's view of the whole site. Every web process gives the same answer, so scrape one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import get_args

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError

from webapp.health import postgres_is_up
from webapp.operations import presence, tally
from webapp.operations.problems import problems
from webapp.operations.roles import ROLES
from webapp.operations.status import Status, status

PROCESS_STATES = get_args(presence.State)
CAMERA_STATES = ("watching", "starting", "strained", "faulty", "paused", "off_hours")


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        raise Http404
    return HttpResponse(generate_latest(_Site()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        now = status() if postgres_is_up() else None
        services = [("postgres", now is not None), *([("redis", now.redis_is_up)] if now else [])]
        yield _gauge("service_up", "Whether it answers", ["service"], services)
        if now:
            yield from _gauges(now)
        with suppress(RedisError):
            yield from tally.histograms(settings.REDIS_URL)


def _gauges(now: Status) -> Iterator[Metric]:
    yield _gauge("problems", "Those on the admin's Operations page", [], [(len(problems(now)),)])
    jobs = [
        (each.name, state, getattr(each, state)) for each in now.queues for state in ("running", "waiting", "held_up")
    ]
    yield _gauge("queue_jobs", "Jobs still to do", ["queue", "state"], jobs)
    ages = [(each.name, each.oldest_s) for each in now.queues]
    yield _gauge("queue_oldest_seconds", "The age of the oldest job that no worker has", ["queue"], ages)
    found = [(each.role, each.state) for each in now.processes]
    counts = [(role, state, found.count((role, state))) for role in ROLES for state in PROCESS_STATES]
    yield _gauge("processes", "Processes on all machines", ["role", "state"], counts)
    memory = [
        (each.machine, each.home, each.role, each.memory_bytes) for each in now.processes if each.state != "silent"
    ]
    yield _gauge("process_memory_bytes", "Resident memory", ["machine", "home", "role"], memory)
    cameras = [(state, now.cameras.get(state, 0)) for state in CAMERA_STATES]
    yield _gauge("cameras", "Cameras and watched folders", ["state"], cameras)
    free = [(each.machine, each.home, each.free_bytes) for each in now.disks]
    yield _gauge("disk_free_bytes", "Free space for each home", ["machine", "home"], free)
    sizes = [(each.machine, each.home, each.size_bytes) for each in now.disks]
    yield _gauge("disk_bytes", "The size of each home's disk", ["machine", "home"], sizes)
    stored = [("evidence", now.evidence_bytes), ("database", now.database_bytes)]
    yield _gauge("stored_bytes", "Uploaded originals, and Postgres", ["kind"], stored)
    backed_up = now.backup.at.timestamp() if now.backup else 0
    yield _gauge("backup_timestamp_seconds", "When the last backup was made, or 0", [], [(backed_up,)])


def _gauge(name: str, text: str, labels: list[str], rows: Iterable[Sequence[str | float]]) -> Metric:
    """Each row is its labels and then its value."""
    family = GaugeMetricFamily(f"vto_{name}", text, labels=labels)
    for *values, number in rows:
        family.add_metric([str(value) for value in values], float(number))
    return family
