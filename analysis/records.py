"""What an investigation leaves behind. Dump these with `exclude_none`."""

from typing import Literal

from pydantic import BaseModel, JsonValue

from tool_runtime.results import Finding, ToolResult, Unexamined

Verdict = Literal["incident", "clear", "inconclusive", "answered"]


class Decision(BaseModel):
    """A call that the policy has chosen, before it runs."""

    thought: str
    tool: str
    input: dict[str, JsonValue]


class Step(BaseModel):
    """A call and what came of it."""

    thought: str
    tool: str
    input: dict[str, JsonValue]
    result: ToolResult


class Run(BaseModel):
    question: str
    policy: str
    verdict: Verdict
    answer: str
    steps: list[Step] = []
    findings: list[Finding] = []
    not_examined: list[Unexamined] = []
