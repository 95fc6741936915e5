"""Long work that one worker of the whole site does at a time."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.db import connections

from tool_runtime import pulse

POLL_S = 0.2


@contextmanager
def site_wide(name: str) -> Iterator[None]:
    """On a connection of its own, since a job gives up its usual one whenever it computes."""
    with closing(connections.create_connection("default")) as own:
        own.set_autocommit(False)
        with own.cursor() as cursor:
            while not cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext(%s))", [name]).fetchone()[0]:
                pulse.beat()
                time.sleep(POLL_S)
        try:
            yield
        finally:
            own.rollback()
