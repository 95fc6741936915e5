"""Footage in which nothing happens, simulated from file names alone."""

import mimetypes

from pydantic import ValidationError

from analysis.episode import Tools
from analysis.records import Decision
from analysis.request import Looks
from tool_runtime.results import Finding, FirstLook, Probe, ToolResult


def calm_look(name: str, duration_s: float) -> FirstLook:
    if (mimetypes.guess_type(name)[0] or "").startswith("image/"):
        return FirstLook(media=name, probe=Probe(kind="picture", duration_s=0, width=1280, height=720, frames=1))
    probe = Probe(kind="video", duration_s=duration_s, width=1280, height=720, frames=round(25 * duration_s))
    return FirstLook(media=name, probe=probe)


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
