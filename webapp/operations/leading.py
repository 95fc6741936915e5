"""Of all the schedulers, or all the watchers, one works and the others stand by."""

import logging
import threading
from contextlib import suppress
from uuid import uuid4

import psycopg

from webapp.operations import locks, reporting

RENEW_S = 1.0
FORFEIT_AFTER_S = 15
"""Postgres ends the session of a leader that hangs or is cut off, and with it the lock."""
END_SESSIONS = "SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE application_name = %s"
logger = logging.getLogger(__name__)


class Lead:
    """While Postgres cannot be reached, `is_ours` stays as it was: a watcher goes on, and keeps its alerts."""

    def __init__(self, role: str) -> None:
        self.is_ours = False
        self._role = role
        self._name = f"vto {role} {uuid4()}"
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._contend, name=f"lead-{role}", daemon=True)
        self._thread.start()

    def resign(self) -> None:
        self._ended.set()
        self._thread.join()
        self.is_ours = False

    def _contend(self) -> None:
        while not self._ended.is_set():
            with suppress(psycopg.Error), locks.connect() as session:
                session.execute(f"SET idle_session_timeout = {FORFEIT_AFTER_S * 1000:.0f}")
                session.execute(END_SESSIONS, [self._name])  # our last one may linger after a break, with the lock
                session.execute("SELECT set_config('application_name', %s, false)", [self._name])
                self._become(locks.take(session, self._role))
                while not self._ended.wait(RENEW_S):
                    if self.is_ours:
                        session.execute("SELECT 1")
                    else:
                        self._become(locks.take(session, self._role))
            self._ended.wait(RENEW_S)

    def _become(self, leader: bool) -> None:
        if leader != self.is_ours:
            logger.info("This %s process %s", self._role, "leads" if leader else "has lost the lead")
        self.is_ours = leader
        reporting.keep_reporting(self._role, "up" if leader else "standby")
