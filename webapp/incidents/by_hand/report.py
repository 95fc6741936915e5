"""What one call earns. It may be an incident, but never `clear`: no other check ran, and no lead was followed."""

from collections.abc import Iterator, Mapping
from typing import Any

from analysis import records
from analysis.request import HAZARD_TOOLS, Looks
from analysis.wording import listing, place
from tool_runtime.results import ToolResult, Unexamined
from tool_runtime.spans import merge, subtract
from tool_runtime.tools.base import Tool
from webapp.incidents.by_hand.request import POLICY

Tools = Mapping[str, Tool[Any]]


def report(title: str, step: records.Step, looks: Looks, tools: Tools) -> records.Run:
    """Of a step that did not fail. `looks` holds the files that it searched."""
    result, tool = step.result, tools[step.tool]
    hints = list(_open_hints(result, looks, tools))
    doubts = [*result.not_examined, *hints, *_open_leads(result, tools)]
    verdict: records.Verdict = "inconclusive" if doubts or result.status == "inconclusive" else "answered"
    if any(finding.hazard for finding in result.findings):
        verdict = "incident"
    covered = listing(place(media, span) for media, spans in result.examined.items() for span in spans)
    lines = [result.summary, f"Only {tool.name} was run{covered and f', on {covered}'}. Nothing else was checked."]
    if hints:
        suspected = listing(f"{gap.what} in {place(gap.media, (gap.start_s, gap.end_s))}" for gap in hints)
        lines.insert(0, f"The first look suspects {suspected}: ask a question to have that checked.")
    return records.Run(
        question=title,
        policy=POLICY,
        verdict=verdict,
        answer="\n".join(lines),
        steps=[step],
        findings=result.findings,
        not_examined=[*doubts, *_outside(result, looks)],
    )


def _open_hints(result: ToolResult, looks: Looks, tools: Tools) -> Iterator[Unexamined]:
    for media, look in looks.items():
        for hint in look.hints:
            checker = HAZARD_TOOLS[hint.hazard]
            checked = result.examined.get(media, []) if checker == result.tool else []
            for start_s, end_s in subtract((hint.start_s, hint.end_s), checked):
                what = tools[checker].subject if checker in tools else hint.hazard
                yield Unexamined(media=media, start_s=start_s, end_s=end_s, what=what, why="the first look suspects it")


def _open_leads(result: ToolResult, tools: Tools) -> Iterator[Unexamined]:
    what = listing(tools[lead].subject for lead in tools[result.tool].leads if lead in tools)
    for media in result.examined if what else ():
        for start_s, end_s in merge((found.start_s, found.end_s) for found in result.findings if found.media == media):
            yield Unexamined(media=media, start_s=start_s, end_s=end_s, what=what, why="a run by hand follows no leads")


def _outside(result: ToolResult, looks: Looks) -> Iterator[Unexamined]:
    for media, look in looks.items():
        listed = [(gap.start_s, gap.end_s) for gap in result.not_examined if gap.media == media]
        for start_s, end_s in subtract((0.0, look.probe.duration_s), [*result.examined.get(media, []), *listed]):
            yield Unexamined(media=media, start_s=start_s, end_s=end_s, why="outside the times given")
