"""Locks that hold across machines. Postgres lets go of one when its holder's connection ends."""

from typing import Any

import psycopg
from django.db import connection

TIMEOUT_S = 3


def connect() -> psycopg.Connection[Any]:
    """Outside the pool, which waits half a minute for a server that is down, and lends its sessions to others."""
    limits: dict[str, Any] = {"connect_timeout": TIMEOUT_S, "tcp_user_timeout": TIMEOUT_S * 1000}
    return psycopg.connect(**connection.get_connection_params() | limits, autocommit=True)


def take(session: psycopg.Connection[Any], name: str) -> bool:
    return session.execute("SELECT pg_try_advisory_lock(hashtext('vto'), hashtext(%s))", [name]).fetchone() == (True,)
