"""Which of a site's processes are up. Each worker, and beat, keeps a short-lived key alive in Redis."""

import os
import threading
import time
from contextlib import suppress

import psycopg
from django.conf import settings
from django.db import connection
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from tool_runtime.home import home
from webapp.operations import presence
from webapp.operations.roles import QUEUES

PROCESSES = (*QUEUES, "beat")
REPORT_EVERY_S = 3


def report(process: str, state: str = "up") -> None:
    entry = presence.Process(machine=presence.machine(), home=str(home()), role=process, pid=os.getpid(), state=state)
    presence.announce(settings.REDIS_URL, entry)


def keep_reporting(process: str, state: str = "up") -> None:
    def loop() -> None:
        while True:
            with suppress(RedisError):
                report(process, state)
            time.sleep(REPORT_EVERY_S)

    threading.Thread(target=loop, name=f"health-{process}", daemon=True).start()


def process_states() -> dict[str, str]:
    try:
        up = {each.role for each in presence.processes(settings.REDIS_URL) if each.state == "up"}
    except RedisError:
        return dict.fromkeys(("redis", *PROCESSES), "down")
    return {"redis": "up", **{process: "up" if process in up else "down" for process in PROCESSES}}


def _postgres_state() -> str:
    """Asked directly, since the pool waits half a minute for a server that is down."""
    try:
        psycopg.connect(**{**connection.get_connection_params(), "connect_timeout": 3}).close()
    except psycopg.OperationalError:
        return "down"
    return "up"


def healthz(request: HttpRequest) -> JsonResponse:
    states = {"postgres": _postgres_state(), **process_states()}
    down = [name for name, state in states.items() if state != "up"]
    return JsonResponse({"ok": not down, "down": down, "services": states}, status=503 if down else 200)
