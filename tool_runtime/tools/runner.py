"""Run a call's tool on each file, and say honestly what was and was not examined."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from tool_runtime.cache import cached_value
from tool_runtime.code_digest import code_digest
from tool_runtime.errors import InputError, MediaError, ModelError, Unavailable, is_disk_full
from tool_runtime.footage import Footage
from tool_runtime.index.load import index_of
from tool_runtime.index.plan import shortcuts
from tool_runtime.media.source import Library, Media
from tool_runtime.models.lock import model_id
from tool_runtime.results import Finding, ToolResult
from tool_runtime.spans import Span, overlap, subtract
from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.calls import chained_results, parse_call, span_in
from tool_runtime.tools.joining import joined_result
from tool_runtime.tools.registry import tools

logger = logging.getLogger(__name__)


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
    tool, arguments = parse_call(name, given, library)
    named = arguments.media_names + arguments.query_names
    for media in named:
        if not tool.takes_folders and library[media].path.is_dir():
            raise MediaError(media, "this is a folder, not a file")
    chained = chained_results(arguments, earlier)
    models = {role: model_id(role) for role in tool.roles}

    def compute() -> ToolResult:
        results = [_on_file(tool, arguments, library[media], library, chained) for media in arguments.media_names]
        others = {role: model for result in results for role, model in result.models.items()}
        return joined_result(tool, results).model_copy(update={"models": models | others})

    contents = [library[media].sha256 for media in named]
    settings = tool.settings and tool.settings()
    key = (name, arguments, contents, chained, models, settings, shortcuts(), code_digest("tool_runtime"))
    return cached_value(library[named[0]].cache_entry("result.json", key), ToolResult, compute)


def _on_file(
    tool: Tool[Any], arguments: Arguments, media: Media, library: Library, chained: Sequence[ToolResult]
) -> ToolResult:
    """The result for one file, with the tool's doubt or remark, if any, as its summary."""
    index = None if media.path.is_dir() else index_of(media)
    asked = span = (0.0, 0.0)
    if index and index.probe.kind == "video":
        asked = (arguments.start_s or 0.0, math.inf if arguments.end_s is None else arguments.end_s)
        span = span_in(media.name, index.probe.duration_s, arguments)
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
