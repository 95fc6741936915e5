"""Answer a call from recorded results. What was never examined is said to be so, and never passes for calm."""

from collections.abc import Collection, Sequence

from pydantic import ValidationError

from analysis.coverage import attempts, checks_of, remainder
from analysis.records import Decision, Step
from analysis.request import Check, Looks
from analysis.wording import sentence
from tool_runtime.results import Finding, ToolResult, Unexamined
from tool_runtime.spans import Span, merge, overlap
from tool_runtime.tools.registry import tools
from tool_runtime.tools.summary import summary_of
from tool_runtime.validation import first_fault

UNRECORDED = "no result was recorded"


def fault_of(call: Decision | Step, names: Collection[str]) -> str | None:
    """Why no tool could take this call, given these files."""
    if call.tool not in tools():
        return f"there is no tool named {call.tool!r}"
    try:
        arguments = tools()[call.tool].arguments.model_validate(call.input)
    except ValidationError as error:
        return f"{call.tool} cannot take these arguments: {first_fault(error)}"
    unknown = [name for name in arguments.media_names + arguments.query_names if name not in names]
    return f"there is no file named {unknown[0]!r}" if unknown else None


def replay(call: Decision, recorded: Sequence[Step], looks: Looks) -> ToolResult:
    """A hazard tool's results are cut to the span asked for. Any other's hold only for the span that they had."""
    if fault := fault_of(call, looks):
        return ToolResult(tool=call.tool, status="failed", summary=sentence(fault))
    for step in recorded:
        if (step.tool, step.input) == (call.tool, call.input):
            return step.result
    failed = ToolResult(tool=call.tool, status="failed", summary=sentence(UNRECORDED))
    checks = checks_of(Step(**dict(call), result=failed), looks)
    usable = [step for step in recorded if step.tool == call.tool and step.result.status != "failed"]
    for step in usable:
        if _aim(checks_of(step, looks), looks) == _aim(checks, looks):
            return step.result
    tool = tools()[call.tool]
    if not tool.hazard:
        return failed

    result = ToolResult(tool=call.tool, status="not_found", summary="")
    for check in checks:
        _add(result, check, [step.result for step, _ in attempts(check, usable, looks)], check.extent(looks))
    if not any(result.examined.values()):
        return failed
    result.status = "found" if result.findings else "inconclusive" if result.not_examined else "not_found"
    result.score = max((found.score for found in result.findings), default=0.0)
    result.summary = summary_of(tool, result, [])
    return result


def _aim(checks: list[Check], looks: Looks) -> dict[str, object]:
    return {check.media: (check.extent(looks), check.arguments) for check in checks}


def _add(result: ToolResult, check: Check, recorded: list[ToolResult], asked: Span) -> None:
    settled: list[Span] = []
    for other in recorded:
        gaps = [(gap.start_s, gap.end_s) for gap in other.not_examined if gap.media == check.media]
        if other.status != "inconclusive" or gaps:
            spans = (shared for span in other.examined.get(check.media, []) if (shared := overlap(span, asked)))
            settled += [part for span in spans for part in remainder(span, gaps)]
        for found in other.findings:
            if found.media == check.media and (cut := _cut(found, asked)) and cut not in result.findings:
                result.findings.append(cut)
    result.examined[check.media] = merge(settled)
    result.not_examined += [
        Unexamined(media=check.media, start_s=start_s, end_s=end_s, what=tools()[check.tool].subject, why=UNRECORDED)
        for start_s, end_s in remainder(asked, settled)
    ]


def _cut(found: Finding, span: Span) -> Finding | None:
    if not (shared := overlap((found.start_s, found.end_s), span)):
        return None
    at_s = min(max(found.at_s, shared[0]), shared[1])
    return found.model_copy(update={"start_s": shared[0], "end_s": shared[1], "at_s": at_s})
