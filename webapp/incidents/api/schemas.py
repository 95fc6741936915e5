"""What the API takes and gives."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Field, Schema

from analysis import records
from tool_runtime.results import Finding, Hint, Probe, Unexamined
from webapp.guard.storable import Label
from webapp.incidents.models import Case, File, Run
from webapp.incidents.text import SOME_TEXT


class CaseIn(Schema):
    title: str = Field(max_length=Case.MAX_TITLE_CHARS, pattern=SOME_TEXT)


class UploadIn(Schema):
    name: Label
    size_bytes: int = Field(ge=0, lt=2**63)
    fingerprint: str = Field("", description="Anything that changes when the file does. Give it to be able to resume.")


class RunIn(Schema):
    question: str
    follows: UUID | None = Field(None, description="A finished run that this question follows up")
    files: list[UUID] | None = Field(None, description="Ask about these only, and not the whole case")
    policy: str | None = Field(None, description="A name from /policies/choices. Without it, the policy in service")


class CallIn(Schema):
    tool: str
    input: dict[str, Any] = Field(description="The tool's arguments. Files go by their names in the case")
    follows: UUID | None = Field(None, description='A finished run, whose steps an argument may name as "step 1"')


class ToolOut(Schema):
    name: str
    description: str
    arguments: dict[str, Any] = Field(description="A JSON Schema")


class FileOut(Schema):
    id: UUID
    name: str
    state: File.State
    error: str | None
    size_bytes: int
    received_bytes: int
    sha256: str
    part_count: int
    parts_done: int
    probe: Probe | None
    hints: list[Hint]
    unseen: list[Unexamined]


class RunSummary(Schema):
    id: UUID
    question: str
    by_hand: bool = Field(description="One tool that an analyst ran, and not a question")
    state: Run.State
    verdict: records.Verdict | None = Field(description="Only once the state is `done`")
    created_at: datetime

    @staticmethod
    def resolve_verdict(run: Run) -> str | None:
        return run.verdict or None


class RunOut(RunSummary):
    case_id: UUID
    follows_id: UUID | None
    policy: str
    answer: str
    steps: list[records.Step]
    findings: list[Finding]
    not_examined: list[Unexamined]
    error: str | None
    finished_at: datetime | None

    @staticmethod
    def resolve_steps(run: Run) -> list[records.Step]:
        return run.step_records()

    @staticmethod
    def resolve_error(run: Run) -> str | None:
        return run.error or None


class CaseSummary(Schema):
    id: UUID
    title: str
    updated_at: datetime


class CaseOut(CaseSummary):
    files: list[FileOut]
    runs: list[RunSummary]
