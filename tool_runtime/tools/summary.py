"""A result in a sentence or two, which must stand alone for a policy that sees no pictures."""

from collections.abc import Sequence
from typing import Any

from tool_runtime.results import Finding, ToolResult, Unexamined
from tool_runtime.tools.base import Tool

MOST_NAMED = 5


def summary_of(tool: Tool[Any], result: ToolResult, doubts: Sequence[str]) -> str:
    sentences = [_finding(finding, result) for finding in result.findings[:MOST_NAMED]]
    if len(result.findings) > MOST_NAMED:
        sentences.append(f"{len(result.findings) - MOST_NAMED} more")
    if result.status == "not_found":
        sentences.append(f"no {tool.subject} found")
    elif result.status == "inconclusive":
        sentences.append(f"{tool.subject} neither found nor ruled out")
    sentences += [doubt for doubt in dict.fromkeys(doubts) if doubt][:MOST_NAMED]
    sentences += result.limits[:MOST_NAMED]
    if unseen := result.not_examined:
        more = f", and {len(unseen) - 1} more stretches" if len(unseen) > 1 else ""
        sentences.append(f"not examined{_when(unseen[0], result)} ({unseen[0].why}){more}")
    return " ".join(_sentence(words, result) for words in sentences)


def _sentence(words: str, result: ToolResult) -> str:
    starts_with_name = words.startswith(tuple(result.examined)) or "." in words.split()[0].rstrip(".")
    return f"{words[0] if starts_with_name else words[0].upper()}{words[1:].rstrip('.')}."


def _finding(finding: Finding, result: ToolResult) -> str:
    count = "" if finding.count is None else f": {finding.count}"
    where = f" in {finding.media}" if len(result.examined) > 1 else ""
    reason = f": {finding.reason}" if finding.reason else ""
    return f"{finding.label}{count}{where}{_when(finding, result)}{reason}"


def _when(stretch: Finding | Unexamined, result: ToolResult) -> str:
    start_s, end_s = stretch.start_s, stretch.end_s
    if end_s == 0 and result.examined.get(stretch.media) in ([], [(0, 0)]):  # a picture
        return ""
    return f" at {start_s:.1f} s" if round(start_s, 1) == round(end_s, 1) else f" from {start_s:.1f} s to {end_s:.1f} s"
