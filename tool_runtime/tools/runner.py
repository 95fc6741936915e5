"""Check a call, run its tool on each file, and say honestly what was and was not examined."""

import hashlib
import heapq
import logging
import math
import re
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

import tool_runtime
from tool_runtime.cache import cached_value
from tool_runtime.errors import InputError, MediaError, ModelError, Unavailable, is_disk_full
from tool_runtime.footage import Footage
from tool_runtime.index.load import index_of
from tool_runtime.index.plan import shortcuts
from tool_runtime.media.source import Library, Media
from tool_runtime.models.lock import model_id
from tool_runtime.results import Finding, Status, ToolResult, Unexamined
from tool_runtime.spans import Span, overlap, subtract
from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.registry import tools
from tool_runtime.tools.summary import summary_of

logger = logging.getLogger(__name__)

STEP = re.compile(r"step (\d{1,4})")
MOST_CANDIDATES = 10
STRONGEST_FIRST: tuple[Status, ...] = ("found", "inconclusive", "not_found")


def run_tool(name: str, given: Mapping[str, Any], library: Library, earlier: Sequence[ToolResult] = ()) -> ToolResult:
    """What goes wrong becomes a `failed` result that names the cause, except a full disk or a lost store.

    Those say nothing of the call, which can be made again once they have passed.
    """
    started = time.monotonic()
    result = _result_or_failure(name, given, library, earlier)
    known, seconds = name if name in tools() else "unknown", round(time.monotonic() - started, 3)
    facts = {"event": "tool", "tool": known, "status": result.status, "seconds": seconds}
    logger.info("%s: %s", known, result.status, extra={"facts": facts})
    return result


def _result_or_failure(
    name: str, given: Mapping[str, Any], library: Library, earlier: Sequence[ToolResult]
) -> ToolResult:
    try:
        return call_tool(name, given, library, earlier)
    except Exception as error:
        if isinstance(error, Unavailable) or is_disk_full(error):
            raise
        if isinstance(error, InputError | ModelError):
            return ToolResult(tool=name, status="failed", summary=str(error))
        logger.exception("%s failed", name)
        return ToolResult(tool=name, status="failed", summary=f"The tool broke: {type(error).__name__}: {error}")


def call_tool(name: str, given: Mapping[str, Any], library: Library, earlier: Sequence[ToolResult] = ()) -> ToolResult:
    tool, arguments = parse_call(name, given)
    named = arguments.media_names + arguments.query_names
    for media in named:
        if media not in library:
            raise InputError(f"There is no file named {media!r}. The files are: {', '.join(library)}.")
        if not tool.takes_folders and library[media].path.is_dir():
            raise MediaError(media, "this is a folder, not a file")
    chained = chained_results(arguments, earlier)
    models = {role: model_id(role) for role in tool.roles}

    def compute() -> ToolResult:
        results = [_on_file(tool, arguments, library[media], library, chained) for media in arguments.media_names]
        others = {role: model for result in results for role, model in result.models.items()}
        return joined_result(tool, results).model_copy(update={"models": models | others})

    contents = [library[media].sha256 for media in named]
    key = (name, arguments, contents, chained, models, tool.settings and tool.settings(), shortcuts(), _code_digest())
    return cached_value(library[named[0]].cache_entry("result.json", key), ToolResult, compute)


def parse_call(name: str, given: Mapping[str, Any]) -> tuple[Tool[Any], Arguments]:
    if name not in tools():
        raise InputError(f"There is no tool named {name!r}. The tools are: {', '.join(tools())}.")
    tool = tools()[name]
    try:
        return tool, tool.arguments.model_validate(given)
    except ValidationError as error:
        faults = (f"{fault['loc'][0] if fault['loc'] else 'arguments'}: {fault['msg']}" for fault in error.errors())
        raise InputError(f"{name} cannot take these arguments. {'; '.join(faults)}.") from error


def chained_results(arguments: Arguments, earlier: Sequence[ToolResult]) -> list[ToolResult]:
    values = arguments.model_dump(exclude={"media", "query", "text"}).values()
    numbers = [int(match[1]) for value in values if isinstance(value, str) and (match := STEP.fullmatch(value))]
    if missing := [number for number in numbers if not 1 <= number <= len(earlier)]:
        raise InputError(f"There is no step {missing[0]} to take a result from.")
    return [earlier[number - 1] for number in numbers]


def _on_file(
    tool: Tool[Any], arguments: Arguments, media: Media, library: Library, chained: Sequence[ToolResult]
) -> ToolResult:
    """The result for one file, with the tool's doubt or remark, if any, as its summary."""
    index = None if media.path.is_dir() else index_of(media)
    asked = span = (0.0, 0.0)
    if index and index.probe.kind == "video":
        asked = (arguments.start_s or 0.0, math.inf if arguments.end_s is None else arguments.end_s)
        span = (asked[0], min(asked[1], index.probe.duration_s))
        if span[0] > span[1]:
            raise InputError(f"{media.name} lasts {span[1]:g} s, so there is nothing at {span[0]:g} s.")
    gaps = index.probe.gaps if index else []
    recorded = subtract(span, gaps)
    evidence = tool.examine(Footage(media, span, library, chained), arguments) if recorded else Evidence(0.0)

    unseen = [
        stretch.model_copy(update={"start_s": shared[0], "end_s": shared[1]})
        for stretch in (index.unseen if index else ())
        if (shared := overlap((stretch.start_s, stretch.end_s), asked))
    ]
    examined = subtract(span, ((u.start_s, u.end_s) for u in unseen if u.what == "everything"))
    if index and evidence.only_at_s is not None:
        frame_s = index.probe.duration_s / index.probe.frames
        examined = [(round(at_s, 3), round(at_s + frame_s, 3)) for at_s in evidence.only_at_s]
    where = f" in {media.name}" if len(arguments.media_names) > 1 else ""
    return ToolResult(
        tool=tool.name,
        status="found" if evidence.findings else "inconclusive" if evidence.doubt or unseen else "not_found",
        score=round(evidence.score, 4),
        summary=evidence.doubt or evidence.remark or "",
        findings=[_cited(found, tool, gaps) for found in evidence.findings],
        candidates=evidence.candidates,
        notes=evidence.notes,
        limits=[evidence.limit + where] if evidence.limit else [],
        pictures=evidence.pictures,
        models=evidence.models,
        timeline={media.name: [(round(at_s, 3), round(score, 3)) for at_s, score in evidence.timeline]},
        examined={media.name: examined},
        not_examined=unseen,
    )


def _cited(found: Finding, tool: Tool[Any], gaps: Sequence[Span]) -> Finding:
    """Tools stretch a finding towards the samples on either side, but it cannot start or end in a gap."""
    start_s = next((min(end_s, found.at_s) for at_s, end_s in gaps if at_s <= found.start_s < end_s), found.start_s)
    end_s = next((max(at_s, found.at_s) for at_s, end_s in gaps if at_s < found.end_s <= end_s), found.end_s)
    return found.model_copy(update={"hazard": found.hazard or tool.hazard, "start_s": start_s, "end_s": end_s})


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


@cache
def _code_digest() -> str:
    """Results are kept only for the code, prompts and weights that made them."""
    files = sorted(p for p in Path(tool_runtime.__file__).parent.rglob("*.*") if "__pycache__" not in p.parts)
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
