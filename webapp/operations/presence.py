"""Which processes are up, on which machines. Each one renews its own entry in Redis."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from webapp.operations.roles import ROLES, machine

KEY = "vto:processes"
SILENT_AFTER_S = 15
FORGOTTEN_AFTER_S = 3600
LOW_DISK_BYTES = 2 * 10**9


State = Literal["up", "standby", "loading", "failed", "silent"]
"""On `standby`, another does its work. A `silent` one has stopped renewing its entry."""


class Process(BaseModel):
    machine: str
    home: str
    role: str
    pid: int
    state: State
    release: str = ""
    memory_bytes: int = 0
    disk_free_bytes: int = 0
    disk_bytes: int = 0
    models: dict[str, str] = {}
    """Of those that its role uses, the ones that are pinned in its home."""
    at: float = 0.0
    """By Redis's clock, since the machines' own may differ."""


@cache
def client(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1))


def announce(url: str, process: Process) -> None:
    stamped = process.model_copy(update={"at": _now(url)})
    client(url).hset(KEY, _field(process.machine, process.home, process.role), stamped.model_dump_json())


def withdraw(url: str, home: Path, *roles: str) -> None:
    """A process that was stopped on purpose is not missed. With no roles, all of the home's go."""
    client(url).hdel(KEY, *(_field(machine(), str(home), role) for role in roles or ROLES))


def processes(url: str) -> list[Process]:
    found, now = [], _now(url)
    for field, entry in sorted(client(url).hgetall(KEY).items()):
        process = Process.model_validate_json(entry)
        if now - process.at > FORGOTTEN_AFTER_S:
            client(url).hdel(KEY, field)
            continue
        if now - process.at > SILENT_AFTER_S:
            process.state = "silent"
        found.append(process)
    return found


def _field(machine: str, home: str, role: str) -> str:
    """A process that is started again takes the place of the last."""
    return f"{machine} {home} {role}"


def _now(url: str) -> float:
    return float(client(url).time()[0])
