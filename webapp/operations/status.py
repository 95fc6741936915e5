"""How the site is doing, on all its machines: one set of facts for the page, the API and the metrics."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection
from django.db.models import Count, Min, Q, Sum
from django.db.models.functions import Now
from redis import RedisError

from webapp.backups.history import LastBackup, last_backup
from webapp.incidents.models import File, Job
from webapp.operations import presence
from webapp.operations.roles import QUEUES
from webapp.retraining import registry
from webapp.watching.condition import condition_of
from webapp.watching.models import Source


@dataclass(frozen=True)
class Queue:
    name: str
    workers: int
    running: int = 0
    waiting: int = 0
    held_up: int = 0
    """Put off by a fault that may pass, such as a model server that does not answer."""
    oldest_s: float = 0.0
    """The age of the oldest job that no worker has."""


@dataclass(frozen=True)
class Disk:
    machine: str
    home: str
    free_bytes: int
    size_bytes: int


@dataclass(frozen=True)
class Model:
    role: str
    id: str
    machines: list[str]


@dataclass(frozen=True)
class Status:
    at: datetime
    redis_is_up: bool
    processes: list[presence.Process]
    queues: list[Queue]
    models: list[Model]
    policy: str
    disks: list[Disk]
    evidence_bytes: int
    database_bytes: int
    backup: LastBackup | None
    cameras: dict[str, int]
    """How many are in each state."""


def status() -> Status:
    try:
        processes, redis_is_up = presence.processes(settings.REDIS_URL), True
    except RedisError:
        processes, redis_is_up = [], False
    heard = [each for each in processes if each.state != "silent"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT now(), pg_database_size(current_database())")
        now, database_bytes = cursor.fetchone()
    return Status(
        at=now,
        redis_is_up=redis_is_up,
        processes=processes,
        queues=_queues(heard, now),
        models=_models(heard),
        policy=registry.in_service().name,
        disks=_disks(heard),
        evidence_bytes=File.objects.aggregate(sum=Sum("received_bytes", default=0))["sum"],
        database_bytes=database_bytes,
        backup=last_backup(),
        cameras=dict(Counter(condition_of(source).state for source in Source.objects.all())),
    )


def _queues(processes: list[presence.Process], now: datetime) -> list[Queue]:
    running = Q(leased_until__gte=Now()) & ~Q(worker="")
    held_up = ~running & ~Q(held_up="")
    rows = Job.objects.values("queue").annotate(
        running=Count("pk", filter=running),
        waiting=Count("pk", filter=~running & Q(held_up="")),
        held=Count("pk", filter=held_up),
        oldest=Min("created_at", filter=~running),
    )
    workers = Counter(each.role for each in processes if each.state == "up")
    queues = {name: Queue(name, workers[name]) for name in QUEUES}
    for row in rows:
        name, oldest_s = row["queue"], max(0.0, (now - (row["oldest"] or now)).total_seconds())
        queues[name] = Queue(name, workers[name], row["running"], row["waiting"], row["held"], oldest_s)
    return list(queues.values())


def _models(processes: list[presence.Process]) -> list[Model]:
    machines: dict[tuple[str, str], set[str]] = {}
    for process in processes:
        for model in process.models.items():
            machines.setdefault(model, set()).add(process.machine)
    return [Model(role, model, sorted(names)) for (role, model), names in sorted(machines.items())]


def _disks(processes: list[presence.Process]) -> list[Disk]:
    latest = {(each.machine, each.home): each for each in sorted(processes, key=lambda each: each.at)}
    return [Disk(*place, each.disk_free_bytes, each.disk_bytes) for place, each in sorted(latest.items())]
