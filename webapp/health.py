"""Which of a site's processes are up. Each worker, and beat, keeps a short-lived key alive in Redis."""

import threading
import time
from contextlib import suppress
from functools import cache

import psycopg
from django.conf import settings
from django.db import connection
from django.http import HttpRequest, JsonResponse
from redis import Redis, RedisError

PROCESSES = ("ingest", "agent", "search", "proxy", "training", "beat")
REPORT_EVERY_S = 3
SILENT_AFTER_S = 15


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, decode_responses=True, socket_timeout=2, socket_connect_timeout=2)


def report(process: str, state: str = "up") -> None:
    _redis().set(f"vto:health:{process}", state, ex=SILENT_AFTER_S)


def keep_reporting(process: str, state: str = "up") -> None:
    def loop() -> None:
        while True:
            with suppress(RedisError):
                report(process, state)
            time.sleep(REPORT_EVERY_S)

    threading.Thread(target=loop, name=f"health-{process}", daemon=True).start()


def process_states() -> dict[str, str]:
    try:
        states = {process: str(_redis().get(f"vto:health:{process}") or "down") for process in PROCESSES}
    except RedisError:
        return dict.fromkeys(("redis", *PROCESSES), "down")
    return {"redis": "up", **states}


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
