"""The socket that brings alerts to every page."""

import json
from typing import Any

from django.db.models import QuerySet
from django.urls import path

from webapp.accounts.models import CASE_ROLES, User
from webapp.sockets import LiveSocket
from webapp.watching.board import banners
from webapp.watching.changes import GROUP


class AlertSocket(LiveSocket[int, dict[str, str]]):
    REPEAT_S = 5.0
    """The server repeats itself, since browsers slow the timers of hidden tabs and a dead watcher announces nothing."""

    @property
    def group(self) -> str:
        return GROUP

    def admitted(self, users: QuerySet[User]) -> QuerySet[User]:
        return users.filter(role__in=CASE_ROLES)

    def first_wish(self) -> int:
        return self.held.user_id

    def draw(self, wishes: set[int]) -> dict[int, dict[str, str]]:
        return banners(wishes)

    def message(self, view: dict[str, str]) -> str:
        return json.dumps(view)


routes: list[Any] = [path("ws/alerts/", AlertSocket.as_asgi())]  # type: ignore[arg-type]
