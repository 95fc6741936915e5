"""The socket that tells an editor that its item has changed. The page then fetches what is new."""

from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.urls import path

from webapp.annotations.changes import group_of
from webapp.annotations.leases import REVIEW_ROLES
from webapp.incidents.sockets import FORBIDDEN, is_same_origin, user_of


class ItemSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        self.group = group_of(self.scope["url_route"]["kwargs"]["item_id"])
        if not is_same_origin(dict(self.scope["headers"])):
            await self.close()
            return
        await self.accept()  # a browser is told the reason only after the handshake
        if not await self._is_reviewer():
            await self.close(FORBIDDEN)

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(self.group, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """A page writes every few seconds, which makes up for any announcement that was lost."""
        await self.channel_layer.group_add(self.group, self.channel_name)
        await self.item_changed({})

    async def item_changed(self, event: dict[str, Any]) -> None:
        await (self.send("{}") if await self._is_reviewer() else self.close(FORBIDDEN))

    async def _is_reviewer(self) -> bool:
        user = await database_sync_to_async(user_of, thread_sensitive=False)(self.scope)
        return user is not None and user.role in REVIEW_ROLES


routes: list[Any] = [path("ws/review/items/<uuid:item_id>/", ItemSocket.as_asgi())]  # type: ignore[arg-type]
