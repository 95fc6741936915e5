"""What the review API takes and gives."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from ninja import Field, Schema
from pydantic import BaseModel, field_validator

from analysis.records import Decision, Step, Verdict
from tool_runtime.results import ToolResult
from training.trajectories import Event, Source
from webapp.annotations.desk import Desk
from webapp.annotations.edits.apply import AnyEdit
from webapp.annotations.models import MAX_NOTE_CHARS, Item
from webapp.annotations.queue import Filter
from webapp.annotations.readiness import obstacles
from webapp.annotations.sheet import Paraphrase, Scores, Text

Note = Annotated[Text, Field(max_length=MAX_NOTE_CHARS)]
ReasonName = Literal["disputed", "sent", "lead", "inconclusive", "failed", "written", "drafted", "sample"]


class FilterIn(Schema):
    state: Item.State | None = None
    reason: ReasonName | None = None
    words: Note = Field("", description="In the question")
    mine: bool = Field(False, description="Held by you, assigned to you, or submitted by you")

    @field_validator("state", "reason", mode="before")
    @classmethod
    def _empty_is_any(cls, value: object) -> object:
        return value or None

    @property
    def wanted(self) -> Filter:
        return Filter(
            self.state or "", Item.Reason[self.reason.upper()] if self.reason else None, self.words, self.mine
        )


class WriteIn(Schema):
    case: UUID = Field(description="One that is open to review")
    files: list[UUID]
    questions: list[str]
    drafted: bool = Field(True, description="Whether the policy drafts each, or you write it from nothing")


class AssignIn(Schema):
    username: Note = Field("", description="Empty for no one")


class GoldIn(Schema):
    gold: bool = True


class VersionIn(BaseModel):
    version: int = Field(description="The one that you last saw. If the item has changed since, the answer is 409")


class EditIn(VersionIn):
    edit: AnyEdit


class SubmitIn(VersionIn):
    leave_open: bool = Field(False, description="The leads that are still open are not worth following")


class ReturnIn(VersionIn):
    note: Note


class ItemSummary(BaseModel):
    id: UUID
    question: str
    reason: str
    state: Item.State
    assignee: str | None
    holder: str | None
    leased_until: datetime | None
    author: str | None
    created_at: datetime


class StepOut(Decision):
    result: ToolResult | None = Field(description="Null while the tool runs")
    accepted: bool
    stale: bool
    wrong: bool


class PathOut(BaseModel):
    steps: list[StepOut]
    leads: list[Decision]


class ItemOut(ItemSummary):
    version: int
    busy: bool = Field(description="A worker has more to do. Ask again until this is false, or `problem` says why not")
    problem: str
    return_note: str
    gold: bool
    sources: list[Source]
    files: dict[str, UUID] = Field(description="By name. /review/files/ID/proxy plays one while you hold the item")
    draft: list[Step] | None
    paths: list[PathOut]
    verdict: Verdict | None
    events: list[Event]
    scores: Scores
    paraphrases: list[Paraphrase]
    obstacles: list[str] = Field(description="What keeps it from being submitted")


class Page(BaseModel):
    counts: dict[str, int] = Field(description="Of all items, by state")
    items: list[ItemSummary]


def _summed_up(item: Item) -> dict[str, Any]:
    people = {"assignee": item.assignee, "holder": item.holder if item.leased_to else None, "author": item.author}
    return {
        **{name: getattr(item, name) for name in ("id", "question", "state", "created_at")},
        **{role: user and user.username for role, user in people.items()},
        "reason": item.reason_name,
        "leased_until": item.leased_until if item.leased_to else None,
    }


def summary(item: Item) -> ItemSummary:
    return ItemSummary(**_summed_up(item))


def in_full(item: Item) -> ItemOut:
    desk = Desk(item)
    paths = [
        PathOut(
            steps=[StepOut(**line.model_dump(), result=desk.results.get(line.observation)) for line in lines],
            leads=desk.leads(lines),
        )
        for lines in desk.sheet.paths
    ]
    return ItemOut(
        **_summed_up(item),
        **{name: getattr(item, name) for name in ("version", "problem", "return_note", "gold")},
        busy=desk.is_busy,
        sources=desk.sources,
        files=dict(item.files.values_list("name", "pk")),
        draft=None if desk.draft is None else desk.steps(desk.draft),
        paths=paths,
        verdict=desk.verdict,
        events=desk.events,
        scores=desk.sheet.scores,
        paraphrases=desk.paraphrases,
        obstacles=list(obstacles(desk)),
    )
