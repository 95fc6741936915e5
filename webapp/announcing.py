"""Tell the web processes that something changed. They read what from Postgres, so a lost word costs only time."""

from django.conf import settings
from django.db import transaction

from webapp.operations.presence import client

CHANNEL = "vto:changed"
EVERYONE = "everyone"


def announce(group: str) -> None:
    """Once the transaction has committed."""
    transaction.on_commit(lambda: client(settings.REDIS_URL).publish(CHANNEL, group), robust=True)


def recheck_access() -> None:
    """Close at once every socket whose user may no longer have it."""
    announce(EVERYONE)
