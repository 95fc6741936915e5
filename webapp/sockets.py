"""What all sockets share: who may connect, and the check before each update that they still may."""

import asyncio
import logging
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from webapp.accounts.models import FactorRule, User
from webapp.rooms import Room, rooms

FORBIDDEN = 4403
MALFORMED = 4400
SERVER_FAULT = 1011

Wish = TypeVar("Wish", bound=Hashable)
View = TypeVar("View")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pass:
    """It holds while the session lasts and the user's session hash is the same, which is Django's own rule."""

    session_key: str
    user_id: int
    auth_hash: str


class LiveSocket(AsyncWebsocketConsumer, Generic[Wish, View]):
    """A socket wishes to see something, its room draws each wish once, and the socket sends what its page lacks.

    `admitted` and `draw` run in a thread, and speak for the whole room.
    """

    REPEAT_S: ClassVar[float] = 10.0
    channel_layer_alias = ""

    held: Pass
    _offered: asyncio.Event
    _sender: asyncio.Task[None]
    wish: Wish | None = None
    room: Room[Any] | None = None
    _view: View | None = None
    _close_code = 0

    @property
    def group(self) -> str:
        raise NotImplementedError

    def admitted(self, users: QuerySet[User]) -> QuerySet[User]:
        raise NotImplementedError

    def draw(self, wishes: set[Wish]) -> Mapping[Wish, View]:
        raise NotImplementedError

    def first_wish(self) -> Wish | None:
        return None

    def message(self, view: View) -> str | None:
        raise NotImplementedError

    @property
    def subject_id(self) -> UUID:
        (key,) = self.scope["url_route"]["kwargs"].values()
        return UUID(str(key))

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.room:
                self._sender.cancel()
                rooms.leave(self.group, self)

    async def connect(self) -> None:
        if not is_same_origin(dict(self.scope["headers"])):
            await self.close()
            return
        held = await database_sync_to_async(_pass_of, thread_sensitive=False)(self.scope["cookies"])
        await self.accept()  # a browser is told the reason only after the handshake
        if held is None:
            await self.close(FORBIDDEN)
            return
        self.held, self._offered = held, asyncio.Event()
        self.wish = self.first_wish()
        self._sender = asyncio.create_task(self._keep_sending())
        self.room = rooms.enter(self.group, self, lambda: Room(self._serve, self.REPEAT_S))

    def want(self, wish: Wish) -> None:
        """The same wish again is answered from the last view, so it costs no query."""
        if self.room and wish == self.wish:
            self._offered.set()
        elif self.room:
            self.wish, self._view = wish, None
            self.room.wake(self)

    async def _serve(self, sockets: set[Self]) -> None:
        wishes = {socket: socket.wish for socket in sockets}
        try:
            allowed, views = await database_sync_to_async(self._read, thread_sensitive=False)(wishes)
        except Exception:
            logger.exception("The watchers of %s could not be served", self.group)
            for socket in sockets:
                socket._end(SERVER_FAULT)  # their pages say that contact is lost, and try again
            return
        for socket, wish in wishes.items():
            if socket not in allowed:
                socket._end(FORBIDDEN)
            elif wish is not None and wish == socket.wish:
                socket._view = views[wish]
                socket._offered.set()

    def _read(self, wishes: Mapping[Self, Wish | None]) -> tuple[set[Self], Mapping[Wish, View]]:
        allowed = self._allowed(set(wishes))
        wanted = {wish for socket in allowed if (wish := wishes[socket]) is not None}
        return allowed, self.draw(wanted) if wanted else {}

    def _allowed(self, sockets: set[Self]) -> set[Self]:
        passes = {socket.held for socket in sockets}
        sessions = Session.objects.filter(pk__in={each.session_key for each in passes}, expire_date__gt=timezone.now())
        users = self.admitted(User.objects.filter(pk__in={each.user_id for each in passes}, is_active=True))
        keys = set(sessions.values_list("pk", flat=True))
        users = users.exclude(FactorRule.is_unmet()).only("password", "sign_outs")
        hashes = {user.pk: user.get_session_auth_hash() for user in users}
        valid = {each for each in passes if each.session_key in keys and hashes.get(each.user_id) == each.auth_hash}
        return {socket for socket in sockets if socket.held in valid}

    def _end(self, code: int) -> None:
        self._close_code = code
        self._offered.set()

    async def _keep_sending(self) -> None:
        """Each socket has its own sender, so a page that reads slowly holds up no other."""
        while await self._offered.wait() and not self._close_code:
            self._offered.clear()
            if self._view is not None and (text := self.message(self._view)):
                await self.send(text)
        await self.close(self._close_code)


def _pass_of(cookies: Mapping[str, str]) -> Pass | None:
    request = HttpRequest()
    request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    user, key = get_user(request), request.session.session_key
    return Pass(key, user.pk, user.get_session_auth_hash()) if key and isinstance(user, User) else None


def is_same_origin(headers: dict[bytes, bytes]) -> bool:
    """Browsers send cookies with sockets that any site opens. The port counts, since cookies ignore it."""
    origin, host = (headers.get(name, b"").decode("latin-1") for name in (b"origin", b"host"))
    return origin in (settings.SITE_ORIGIN, f"http://{host}", f"https://{host}")
