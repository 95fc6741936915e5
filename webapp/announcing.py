"""Tell the web processes that something changed. They read what from Postgres, so a lost word costs only time."""

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

EVERYONE = "access"


def announce(group: str) -> None:
    """Once the transaction has committed."""

    def send() -> None:
        if layer := get_channel_layer():
            async_to_sync(layer.group_send)(group, {"type": "changed", "group": group})

    transaction.on_commit(send, robust=True)


def recheck_access() -> None:
    """Close at once every socket whose user may no longer have it."""
    announce(EVERYONE)
