"""What the API gives. No address is in it beyond its host."""

from datetime import datetime
from uuid import UUID

from ninja import Field, Schema

from tool_runtime.live.orders import Areas, Hours
from webapp.watching.board import notes_on
from webapp.watching.condition import Condition, condition_of, exclusions_of
from webapp.watching.models import Alert, Source


class SourceOut(Schema):
    id: UUID
    name: str
    place: str = Field(description="A stream's scheme and host, or a folder's path")
    any_certificate: bool
    question: str
    alerts_on: list[str] = Field(description="How the watcher read the question; empty until it has")
    exclusions: list[str]
    condition: Condition
    lag_s: float
    missed_s: float
    reported_at: datetime | None
    recipients: list[str]
    areas: Areas
    hours: Hours | None
    webhook_host: str

    @staticmethod
    def resolve_alerts_on(source: Source) -> list[str]:
        return list(source.reading.get("alerts_on", []))

    @staticmethod
    def resolve_exclusions(source: Source) -> list[str]:
        return exclusions_of(source)

    @staticmethod
    def resolve_condition(source: Source) -> Condition:
        return condition_of(source)

    @staticmethod
    def resolve_lag_s(source: Source) -> float:
        return float(source.status.get("lag_s", 0))

    @staticmethod
    def resolve_missed_s(source: Source) -> float:
        return float(source.status.get("missed_s", 0))

    @staticmethod
    def resolve_recipients(source: Source) -> list[str]:
        return [user.username for user in source.recipients.all()]


class SavedSource(Schema):
    source: SourceOut
    webhook_secret: str = Field(description="Given once, when a webhook is set")


class TakenFileOut(Schema):
    name: str
    sha256: str
    outcome: str
    taken_at: datetime


class AlertOut(Schema):
    id: UUID
    source_id: UUID | None
    source_name: str
    case_id: UUID | None = Field(validation_alias="own_case_id", description="Only of a case that you may open")
    picture_id: UUID | None = Field(description="A file of the case")
    is_fault: bool
    kind: str
    labels: list[str]
    zone: str
    reason: str
    score: float | None
    at: datetime
    last_at: datetime
    repeats: int
    raised_at: datetime
    ended_at: datetime | None
    acknowledged_at: datetime | None
    notes: list[str]

    @staticmethod
    def resolve_notes(alert: Alert) -> list[str]:
        return notes_on(alert)
