"""The sockets of one process that watch the same thing share a room, which reads Postgres once for them all."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from django.conf import settings
from redis import RedisError
from redis.asyncio import Redis

from webapp.announcing import CHANNEL, EVERYONE

RESUBSCRIBE_S = 1.0
Guest = TypeVar("Guest")


class Room(Generic[Guest]):
    """Changes that come during a round are all served by the next, so a busy case never builds a backlog."""

    def __init__(self, serve: Callable[[set[Guest]], Awaitable[None]], repeat_s: float) -> None:
        self.guests: set[Guest] = set()
        self._due: set[Guest] = set()
        self._woken = asyncio.Event()
        self._tasks = [asyncio.create_task(self._keep_serving(serve)), asyncio.create_task(self._repeat(repeat_s))]

    def wake(self, guest: Guest | None = None) -> None:
        self._due |= self.guests if guest is None else {guest}
        self._woken.set()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _keep_serving(self, serve: Callable[[set[Guest]], Awaitable[None]]) -> None:
        while await self._woken.wait():
            self._woken.clear()
            due, self._due = self._due & self.guests, set()
            await serve(due)

    async def _repeat(self, repeat_s: float) -> None:
        """This makes up for announcements that were lost, and for what changes by the clock alone."""
        while True:
            await asyncio.sleep(repeat_s)
            self.wake()


class Rooms:
    """One subscription serves them all, for as long as any has a guest."""

    def __init__(self) -> None:
        self._rooms: dict[str, Room[Any]] = {}
        self._listener: asyncio.Task[None] | None = None

    def enter(self, group: str, guest: Guest, make: Callable[[], Room[Guest]]) -> Room[Guest]:
        if not self._rooms:
            self._listener = asyncio.create_task(self._keep_listening())
        room = self._rooms[group] = self._rooms.get(group) or make()
        room.guests.add(guest)
        room.wake(guest)
        return room

    def leave(self, group: str, guest: object) -> None:
        self._rooms[group].guests.remove(guest)
        if not self._rooms[group].guests:
            self._rooms.pop(group).close()
        if not self._rooms and self._listener:
            self._listener.cancel()

    async def _keep_listening(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                await self._listen()
            await asyncio.sleep(RESUBSCRIBE_S)

    async def _listen(self) -> None:
        redis = Redis.from_url(settings.REDIS_URL, socket_timeout=None, socket_connect_timeout=5, socket_keepalive=True)
        async with redis, redis.pubsub() as announcements:
            await announcements.subscribe(CHANNEL)
            async for heard in announcements.listen():
                # Until the subscription is confirmed, anything may have been missed.
                group = heard["data"].decode() if heard["type"] == "message" else EVERYONE
                for room in self._rooms.values() if group == EVERYONE else filter(None, [self._rooms.get(group)]):
                    room.wake()


rooms = Rooms()
