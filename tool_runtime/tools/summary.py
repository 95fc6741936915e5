"""A result in a sentence or two, which must stand alone for a policy that sees no pictures."""

from collections.abc import Sequence
from typing import Any

from tool_runtime.results import Finding, ToolResult
from tool_runtime.tools.base import Tool

MOST_NAMED = 5


def summary_of(tool: Tool[Any], result: ToolResult, doubts: Sequence[str]) -> str:
    several = len(result.examined) > 1
    sentences = [_finding(finding, several) for finding in result.findings[:MOST_NAMED]]
    if len(result.findings) > MOST_NAMED:
        sentences.append(f"{len(result.findings) - MOST_NAMED} more")
    if result.status == "not_found":
        sentences.append(f"no {tool.subject} found")
    elif result.status == "inconclusive":
        sentences.append(f"{tool.subject} neither found nor ruled out")
    sentences += [doubt for doubt in dict.fromkeys(doubts) if doubt][:MOST_NAMED]
    if unseen := result.not_examined:
        more = f", and {len(unseen) - 1} more stretches" if len(unseen) > 1 else ""
        sentences.append(f"not examined{_when(unseen[0].start_s, unseen[0].end_s)} ({unseen[0].why}){more}")
    return " ".join(f"{sentence[0].upper()}{sentence[1:].rstrip('.')}." for sentence in sentences)


def _finding(finding: Finding, name_media: bool) -> str:
    count = "" if finding.count is None else f": {finding.count}"
    where = f" in {finding.media}" if name_media else ""
    reason = f": {finding.reason}" if finding.reason else ""
    return f"{finding.label}{count}{where}{_when(finding.start_s, finding.end_s)}{reason}"


def _when(start_s: float, end_s: float) -> str:
    if end_s == 0:
        return ""
    return f" at {start_s:.1f} s" if round(start_s, 1) == round(end_s, 1) else f" from {start_s:.1f} s to {end_s:.1f} s"
