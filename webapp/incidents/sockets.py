"""The socket that keeps a case's page up to date. A page says what it shows, and which step it has last."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from pydantic import BaseModel, Field, ValidationError

from webapp.accounts.models import CASE_ROLES, User
from webapp.incidents.changes import group_of
from webapp.incidents.live import Scene, View
from webapp.sockets import MALFORMED, LiveSocket

RunAndFile = tuple[UUID | None, UUID | None]


class Showing(BaseModel):
    """A page repeats this every few seconds, and is always answered."""

    run: UUID | None = None
    file: UUID | None = None
    after: int = Field(0, ge=0, lt=2**31)


class CaseSocket(LiveSocket[RunAndFile, View]):
    _after = 0
    _sent: View | None = None
    _owes_answer = False

    @property
    def group(self) -> str:
        return group_of(self.subject_id)

    def admitted(self, users: QuerySet[User]) -> QuerySet[User]:
        return users.filter(cases=self.subject_id, role__in=CASE_ROLES)

    def draw(self, wishes: set[RunAndFile]) -> dict[RunAndFile, View]:
        scene = Scene(self.subject_id)
        return {wish: scene.view(*wish) for wish in wishes}

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            showing = Showing.model_validate_json(text_data or "")
        except ValidationError:
            await self.close(MALFORMED)
            return
        if (showing.run, showing.file) != self.wish:
            self._sent = None
        self._after, self._owes_answer = showing.after, True
        self.want((showing.run, showing.file))

    def message(self, view: View) -> str | None:
        had = self._sent.regions if self._sent else {}
        changed = tuple(name for name, html in view.regions.items() if had.get(name) != html)
        if not (changed or self._owes_answer or len(view.steps) > self._after):
            return None
        text = view.update(changed, self._after)
        self._sent, self._after, self._owes_answer = view, max(self._after, len(view.steps)), False
        return text


routes: list[Any] = [path("ws/cases/<uuid:case_id>/", CaseSocket.as_asgi())]  # type: ignore[arg-type]
