"""Long work that one worker of the whole site does at a time."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import connection

from tool_runtime import pulse
from webapp.operations import locks

POLL_S = 0.2


@contextmanager
def site_wide(name: str) -> Iterator[None]:
    """On a connection of its own, since a job gives up its usual one whenever it computes."""
    with connection.wrap_database_errors:
        session = locks.connect()
    with closing(session):
        with connection.wrap_database_errors:
            while not locks.take(session, name):
                pulse.beat()
                time.sleep(POLL_S)
        yield
