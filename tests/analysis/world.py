"""A registry with every tool, and footage whose events are simply listed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from analysis.agent import play
from analysis.episode import Episode, Tools
from analysis.policies.base import Policy
from analysis.policies.playbook import Playbook
from analysis.records import Decision, Run
from analysis.request import HAZARD_TOOLS, Check, Looks, Request
from analysis.turns import render_answer, render_call
from tool_runtime.results import Finding, Hazard, Hint, ToolResult
from tool_runtime.spans import overlap
from tool_runtime.tools.base import Arguments, Evidence, Tool
from training.question_files import calm_look


class Loose(Arguments):
    text: str | None = None
    plate: str | None = None
    query: str | None = None
    scene: str | None = None
    pose: str | None = None


def _tool(name: str, subject: str, hazard: Hazard | None = None, leads: tuple[str, ...] = ()) -> Tool[Any]:
    return Tool(name, f"Look for {subject}.", subject, Loose, lambda *_: Evidence(0), hazard=hazard, leads=leads)


_OTHERS = (
    "recognize_scene count_crowd detect_objects estimate_pose read_plates match_person match_vehicle match_gait "
    "browse find_segment find_frame zoom enhance describe"
)
TOOLS = {
    tool.name: tool
    for tool in (
        _tool("detect_fire_smoke", "fire or smoke", "fire", ("count_crowd",)),
        _tool("detect_violence", "violence", "violence", ("detect_weapon", "detect_fall")),
        _tool("detect_fall", "falls", "fall", ("detect_violence",)),
        _tool("detect_weapon", "weapons", "weapon", ("detect_violence",)),
        _tool("detect_anomaly", "anomalies", "anomaly"),
        *(_tool(name, name) for name in _OTHERS.split()),
    )
}


def looks_of(*names: str, duration_s: float = 600, hints: Sequence[Hint] = ()) -> Looks:
    return {name: calm_look(name, duration_s).model_copy(update={"hints": list(hints)}) for name in names}


def calm_result(call: Decision, looks: Looks, tools: Tools) -> ToolResult:
    """Every search comes up empty, though a place is always recognised. A bad call fails, as it would for real."""
    try:
        tool = tools[call.tool]
        arguments = tool.arguments.model_validate(call.input)
        lengths = {name: looks[name].probe.duration_s for name in arguments.media_names}
    except (KeyError, ValidationError) as error:
        return ToolResult(tool=call.tool, status="failed", summary=f"No such tool, file or argument: {error}")
    examined = {
        name: [
            (
                min(arguments.start_s or 0, length_s),
                length_s if arguments.end_s is None else min(arguments.end_s, length_s),
            )
        ]
        for name, length_s in lengths.items()
    }
    if call.tool != "recognize_scene":
        return ToolResult(tool=call.tool, status="not_found", summary=f"No {tool.subject} found.", examined=examined)
    findings = [
        Finding(label="corridor", score=0.9, media=name, start_s=start_s, end_s=end_s, at_s=start_s)
        for name, [(start_s, end_s)] in examined.items()
    ]
    return ToolResult(
        tool=call.tool, status="found", score=0.9, summary="A corridor.", findings=findings, examined=examined
    )


def event(hazard: Hazard, start_s: float, end_s: float, media: str = "yard.mp4") -> Finding:
    return Finding(label=hazard, hazard=hazard, score=0.9, media=media, start_s=start_s, end_s=end_s, at_s=start_s)


def asking(*tools: str, media: str = "yard.mp4") -> Request:
    return Request(tuple(Check(tool, media, why="it was asked") for tool in tools))


def call(tool: str, **given: Any) -> str:
    return render_call(Decision(thought="Why not.", tool=tool, input={"media": "yard.mp4", **given}))


@dataclass
class Scripted:
    """Writes its turns in order, and then says that all is well."""

    turns: Sequence[str]
    name: str = "scripted"

    def warm_up(self) -> None: ...

    def write(self, episode: Episode) -> str:
        return [*self.turns, render_answer("All clear, nothing to see.")][len(episode.steps)]


@dataclass
class World:
    looks: Looks = field(default_factory=lambda: looks_of("yard.mp4"))
    events: Sequence[Finding] = ()
    tools: Tools = field(default_factory=lambda: TOOLS)
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Fields to force on a tool's results."""

    def observe(self, decision: Decision, earlier: Sequence[ToolResult]) -> ToolResult:
        result = calm_result(decision, self.looks, self.tools)
        for found in self.events:
            for span in result.examined.get(found.media, []):
                seen = overlap(span, (found.start_s, found.end_s))
                if seen and found.hazard and HAZARD_TOOLS[found.hazard] == decision.tool:
                    result.findings.append(found.model_copy(update={"start_s": seen[0], "end_s": seen[1]}))
                    result.status = "found"
        return result.model_copy(update=self.overrides.get(decision.tool, {}))

    def run(self, request: Request, policy: Policy | None = None) -> Run:
        *_, run = play(Episode("?", request, self.looks, self.tools), policy or Playbook(), self.observe)
        assert isinstance(run, Run)
        return run
