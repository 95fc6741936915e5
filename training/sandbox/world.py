"""Footage whose events are simply listed. It answers calls as the tools would, through their own renderer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from analysis.records import Decision
from analysis.request import Looks
from tool_runtime.errors import InputError
from tool_runtime.results import Finding, ToolResult
from tool_runtime.spans import overlap, subtract
from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.calls import chained_results, parse_call, span_in
from tool_runtime.tools.joining import joined_result
from training.sandbox.sights import View, sight


@dataclass(frozen=True)
class World:
    looks: Looks
    events: Sequence[Finding] = ()
    """The hazards that really happen."""
    failures: Mapping[str, str] = field(default_factory=dict)
    """Tools that break, each with its message."""
    doubts: Mapping[str, str] = field(default_factory=dict)
    """Tools that stay unsure where they find nothing. `%` in the doubt is a time."""
    seed: int = 0
    """It settles everything but hazards: who and what is in view."""

    def __call__(self, call: Decision, earlier: Sequence[ToolResult]) -> ToolResult:
        try:
            tool, arguments = parse_call(call.tool, call.input, self.looks)
            chained_results(arguments, earlier)
            if tool.name in self.failures:
                raise InputError(self.failures[tool.name])
            return joined_result(tool, [self._on_file(tool, arguments, name) for name in arguments.media_names])
        except InputError as error:
            return ToolResult(tool=call.tool, status="failed", summary=str(error))

    def _on_file(self, tool: Tool[Any], arguments: Arguments, name: str) -> ToolResult:
        look = self.looks[name]
        span = span_in(name, look.probe.duration_s, arguments) if look.probe.duration_s else (0.0, 0.0)
        if tool.hazard:
            evidence = Evidence(
                0.0, _within(span, [e for e in self.events if (e.media, e.hazard) == (name, tool.hazard)])
            )
        else:
            evidence = sight(tool.name, View(name, span, arguments, Random(f"{self.seed} {tool.name} {name}")))
        doubt = None if evidence.findings else self.doubts.get(tool.name)
        unseen = [
            gap.model_copy(update={"start_s": shared[0], "end_s": shared[1]})
            for gap in look.unseen
            if (shared := overlap((gap.start_s, gap.end_s), span))
        ]
        return ToolResult(
            tool=tool.name,
            status="found" if evidence.findings else "inconclusive" if doubt or unseen else "not_found",
            score=max((finding.score for finding in evidence.findings), default=0.0),
            summary=doubt.replace("%", f"{sum(span) / 2:.1f}") if doubt else evidence.remark or "",
            findings=evidence.findings,
            examined={name: subtract(span, [(gap.start_s, gap.end_s) for gap in unseen])},
            not_examined=unseen,
        )


def _within(span: tuple[float, float], events: list[Finding]) -> list[Finding]:
    return [
        event.model_copy(update={"start_s": seen[0], "end_s": seen[1], "at_s": seen[0]})
        for event in sorted(events, key=lambda event: event.start_s)
        if (seen := overlap(span, (event.start_s, event.end_s)))
    ]
