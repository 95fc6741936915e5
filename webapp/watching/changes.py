"""Tell open pages that alerts or cameras changed. They read what from Postgres."""

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

GROUP = "watching"


def announce() -> None:
    def send() -> None:
        if layer := get_channel_layer():
            async_to_sync(layer.group_send)(GROUP, {"type": "watching.changed"})

    transaction.on_commit(send, robust=True)
