"""Whether the site as a whole can work: each role must be up on some machine."""

import psycopg
from django.conf import settings
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from webapp.operations import locks, presence
from webapp.operations.roles import QUEUES

PROCESSES = (*QUEUES, "beat")


def process_states() -> dict[str, str]:
    try:
        up = {each.role for each in presence.processes(settings.REDIS_URL) if each.state == "up"}
    except RedisError:
        up = set()
    return {process: "up" if process in up else "down" for process in PROCESSES}


def postgres_is_up() -> bool:
    try:
        locks.connect().close()
    except psycopg.OperationalError:
        return False
    return True


def healthz(request: HttpRequest) -> JsonResponse:
    """Anyone may ask, so it does not say what is down."""
    ok = set(process_states().values()) == {"up"} and postgres_is_up()
    return JsonResponse({"ok": ok}, status=200 if ok else 503)
