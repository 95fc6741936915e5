"""How the launcher, which has no Django, learns that there is something to watch."""

import time
from collections.abc import Callable
from functools import lru_cache

import psycopg

EVERY_S = 2


def exists(database_url: str) -> bool:
    try:
        with psycopg.connect(database_url, connect_timeout=2, tcp_user_timeout=2000) as connection:
            return bool(connection.execute("SELECT 1 FROM watching_source WHERE is_enabled").fetchone())
    except psycopg.Error:
        return False


def now_and_then(database_url: str) -> Callable[[], bool]:
    """`exists`, for a caller that asks many times a second."""
    during = lru_cache(maxsize=1)(lambda _period: exists(database_url))
    return lambda: during(time.monotonic() // EVERY_S)
