"""The socket that tells an editor that its item has changed. The page then fetches what is new."""

from typing import Any
from uuid import UUID

from django.db.models import Exists, QuerySet
from django.urls import path

from webapp.accounts.models import User
from webapp.annotations.changes import group_of
from webapp.annotations.leases import REVIEW_ROLES
from webapp.annotations.models import Item
from webapp.incidents.versions import versions_of
from webapp.sockets import LiveSocket


class ItemSocket(LiveSocket[UUID, int]):
    _told: int | None = None

    @property
    def group(self) -> str:
        return group_of(self.subject_id)

    def admitted(self, users: QuerySet[User]) -> QuerySet[User]:
        return users.filter(Exists(Item.objects.filter(pk=self.subject_id, withdrawn=False)), role__in=REVIEW_ROLES)

    def draw(self, wishes: set[UUID]) -> dict[UUID, int]:
        return {self.subject_id: versions_of(Item.objects.filter(pk=self.subject_id))}

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """A page writes every few seconds, and is always answered, since a lease runs out unannounced."""
        self._told = None
        self.want(self.subject_id)

    def message(self, view: int) -> str | None:
        told, self._told = self._told, view
        return None if told == view else "{}"


routes: list[Any] = [path("ws/review/items/<uuid:item_id>/", ItemSocket.as_asgi())]  # type: ignore[arg-type]
