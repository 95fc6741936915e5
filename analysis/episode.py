"""An investigation as a state machine. It does no I/O, so serving, replay and training can all drive it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from analysis.limits import MAX_MISTAKES, MAX_STEPS
from analysis.records import Decision, Run, Step
from analysis.request import Looks, Request
from analysis.turns import MALFORMED
from tool_runtime.media.source import Library
from tool_runtime.results import ToolResult
from tool_runtime.tools.base import Tool

Tools = Mapping[str, Tool[Any]]

_SUBJECTS = {
    "detect_fall": "falls",
    "detect_weapon": "weapons",
    "count_crowd": "the number of people",
    "recognize_scene": "the kind of place",
    "detect_objects": "objects",
    "match_person": "a person from a picture",
    "match_vehicle": "a vehicle from a picture",
    "match_gait": "a matching walk",
    "read_plates": "number plates",
    "estimate_pose": "body poses",
    "browse": "an overview",
    "find_segment": "a described moment",
    "find_frame": "a described frame",
    "zoom": "a close-up",
    "enhance": "a clearer picture",
    "describe": "a description",
}
"""To complete "check the file for ...", where the tool's own subject does not, or the tool is not installed."""


@dataclass(frozen=True)
class Episode:
    question: str
    request: Request
    looks: Looks
    tools: Tools
    earlier: tuple[Run, ...] = ()
    steps: tuple[Step, ...] = ()
    library: Library = field(default_factory=dict)
    """For a policy that looks at pictures. A replayed or simulated episode has none."""

    @property
    def steps_left(self) -> int:
        return MAX_STEPS - len(self.steps)

    @property
    def over(self) -> bool:
        """Whether the policy may write no more."""
        last = range(len(self.steps))[-MAX_MISTAKES:]
        stuck = len(last) == MAX_MISTAKES and all(_mistake(self.steps[index], self.steps[:index]) for index in last)
        return stuck or self.steps_left <= 0

    def objection(self, decision: Decision) -> ToolResult | None:
        """The observation for a call that must not run."""
        mistake = _mistake(decision, self.steps)
        return ToolResult(tool=decision.tool, status="failed", summary=mistake) if mistake else None

    def after(self, decision: Decision, result: ToolResult) -> "Episode":
        step = Step(thought=decision.thought, tool=decision.tool, input=decision.input, result=result)
        return replace(self, steps=(*self.steps, step))

    def subject(self, tool: str) -> str:
        return _SUBJECTS.get(tool) or (self.tools[tool].subject if tool in self.tools else tool)


def _mistake(call: Decision | Step, before: tuple[Step, ...]) -> str | None:
    if call.tool == MALFORMED:
        return "That could not be read. Write Thought, Action and Action Input (a JSON object), or a Final Answer."
    for number, step in enumerate(before, start=1):
        if (step.tool, step.input) == (call.tool, call.input):
            return f"Step {number} already made this call. Make another, or give the Final Answer."
    return None
