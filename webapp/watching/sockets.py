"""The socket that brings alerts to every page."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.urls import path

from webapp.incidents.sockets import FORBIDDEN, is_same_origin, user_of
from webapp.watching.board import banner
from webapp.watching.changes import GROUP

REPEAT_S = 5.0
"""The server repeats itself, since browsers slow the timers of hidden tabs and a dead watcher announces nothing."""


class AlertSocket(AsyncWebsocketConsumer):
    sender: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self.changed = asyncio.Event()
        if is_same_origin(dict(self.scope["headers"])):
            await self.accept()
            self.sender = asyncio.create_task(self._keep_sending())
        else:
            await self.close()

    async def disconnect(self, code: int) -> None:
        if self.sender:
            self.sender.cancel()
        await self.channel_layer.group_discard(GROUP, self.channel_name)

    async def watching_changed(self, event: dict[str, Any]) -> None:
        self.changed.set()

    async def _keep_sending(self) -> None:
        while parts := await database_sync_to_async(self._parts, thread_sensitive=False)():
            await self.send(json.dumps(parts))
            await self.channel_layer.group_add(GROUP, self.channel_name)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.changed.wait(), REPEAT_S)
            self.changed.clear()
        await self.close(FORBIDDEN)

    def _parts(self) -> dict[str, str] | None:
        user = user_of(self.scope)
        return banner(user) if user and user.works_on_cases else None


routes: list[Any] = [path("ws/alerts/", AlertSocket.as_asgi())]  # type: ignore[arg-type]
