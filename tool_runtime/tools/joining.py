"""One result for a call on several files."""

import heapq
from collections.abc import Sequence
from typing import Any

from tool_runtime.results import Status, ToolResult, Unexamined
from tool_runtime.tools.base import Tool
from tool_runtime.tools.summary import summary_of

MOST_CANDIDATES = 10
STRONGEST_FIRST: tuple[Status, ...] = ("found", "inconclusive", "not_found")


def joined_result(tool: Tool[Any], results: Sequence[ToolResult]) -> ToolResult:
    findings = [finding for result in results for finding in result.findings]
    if len(results) > 1 and not tool.hazard:
        findings.sort(key=lambda finding: (finding.count or 0, finding.score), reverse=True)
    candidates = [candidate for result in results for candidate in result.candidates or ()]
    matches = any(result.candidates is not None for result in results)
    joined = ToolResult(
        tool=tool.name,
        status=min((result.status for result in results), key=STRONGEST_FIRST.index),
        score=max(result.score for result in results),
        summary="",
        findings=findings,
        candidates=heapq.nlargest(MOST_CANDIDATES, candidates, key=lambda found: found.score) if matches else None,
        notes=[note for result in results for note in result.notes],
        limits=[limit for result in results for limit in result.limits],
        pictures=[picture for result in results for picture in result.pictures],
        timeline={media: points for result in results for media, points in result.timeline.items()},
        examined={media: spans for result in results for media, spans in result.examined.items()},
        not_examined=[stretch for result in results for stretch in result.not_examined],
    )
    if findings or joined.not_examined:  # neither a finding elsewhere nor a gap may hide a doubt
        joined.not_examined += [
            Unexamined(media=media, start_s=start_s, end_s=end_s, what=tool.subject, why=result.summary)
            for result in results
            if result.status == "inconclusive" and result.summary
            for media, spans in result.examined.items()
            for start_s, end_s in spans
        ]
    joined.summary = summary_of(tool, joined, [result.summary for result in results])
    return joined
