"""The socket that keeps a case's page up to date. A page says what it shows, and which step it has last."""

import json
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.urls import path
from pydantic import BaseModel, Field, ValidationError

from webapp.accounts.models import User
from webapp.incidents.access import cases_of
from webapp.incidents.changes import group_of
from webapp.incidents.live import Update, Watch

FORBIDDEN = 4403
MALFORMED = 4400


class Showing(BaseModel):
    """A page repeats this every few seconds, which makes up for any announcement that was lost."""

    run: UUID | None = None
    file: UUID | None = None
    after: int = Field(0, ge=0, lt=2**31)


class CaseSocket(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        self.watch = Watch(self.scope["url_route"]["kwargs"]["case_id"])
        if not is_same_origin(dict(self.scope["headers"])):
            await self.close()
        elif await database_sync_to_async(self._is_member)():
            await self.accept()
        else:
            await self.accept()  # a browser is told the reason only after the handshake
            await self.close(FORBIDDEN)

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(group_of(self.watch.case_id), self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            showing = Showing.model_validate_json(text_data or "")
        except ValidationError:
            await self.close(MALFORMED)
            return
        if (showing.run, showing.file) != (self.watch.run_id, self.watch.file_id):
            self.watch = Watch(self.watch.case_id, showing.run, showing.file)
        self.watch.after = showing.after
        # Joined each time, since memberships expire and Redis may have restarted.
        await self.channel_layer.group_add(group_of(self.watch.case_id), self.channel_name)
        await self._catch_up()

    async def case_changed(self, event: dict[str, Any]) -> None:
        await self._catch_up()

    async def _catch_up(self) -> None:
        update = await database_sync_to_async(self._update, thread_sensitive=False)()
        await (self.send(json.dumps(update)) if update else self.close(FORBIDDEN))

    def _update(self) -> Update | None:
        return self.watch.update() if self._is_member() else None

    def _is_member(self) -> bool:
        user = user_of(self.scope)
        return user is not None and cases_of(user).filter(pk=self.watch.case_id).exists()


def user_of(scope: Mapping[str, Any]) -> User | None:
    """Ask afresh for each update, so that signing out or being removed ends them."""
    request = HttpRequest()
    request.session = SessionStore(scope["cookies"].get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return user if isinstance(user, User) else None


def is_same_origin(headers: dict[bytes, bytes]) -> bool:
    """Browsers send cookies with sockets that any site opens. The port counts, since cookies ignore it."""
    origin, host = (headers.get(name, b"").decode("latin-1") for name in (b"origin", b"host"))
    return origin in (settings.SITE_ORIGIN, f"http://{host}", f"https://{host}")


routes: list[Any] = [path("ws/cases/<uuid:case_id>/", CaseSocket.as_asgi())]  # type: ignore[arg-type]
