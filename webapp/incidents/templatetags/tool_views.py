"""Tags for what tools found. Most go by what a result holds, so that a new tool has a view from the start."""

from collections.abc import Mapping
from typing import Any

from django import template

from tool_runtime.results import Finding, ToolResult
from webapp.incidents.drawing import counts, shapes
from webapp.incidents.models import File

register = template.Library()

THUMBNAIL_PX = 360


@register.inclusion_tag("incidents/parts/key_frame.html")
def key_frame(finding: Mapping[str, Any], file: File | None, close: bool = False) -> dict[str, object]:
    """The whole frame with its boxes; or the subject alone, if `close` or if it has joints or text to make out."""
    if file is None or file.probe is None:
        return {}
    found, size = Finding.model_validate(finding), (file.probe["width"], file.probe["height"])
    if found.box and not found.hazard and (close or found.keypoints or found.text):
        x1, y1, x2, y2 = shapes.surroundings(found.box, *size)
        address = f"{file.address}/crop?at={found.at_s:.6f}&box={x1},{y1},{x2},{y2}"
        return {"address": address, "view": (x1, y1, x2 - x1, y2 - y1), "skeleton": shapes.skeleton(found)}
    address = f"{file.address}/frame?at={found.at_s:.6f}&side={THUMBNAIL_PX}"
    return {"address": address, "view": (0, 0, *size), "boxes": shapes.boxes(found), "skeleton": shapes.skeleton(found)}


@register.filter
def count_curves(result: Mapping[str, Any]) -> list[counts.CountCurve]:
    return counts.count_curves(ToolResult.model_validate(result))


@register.filter
def needs_close_ups(findings: list[Mapping[str, Any]]) -> bool:
    return all(found.get("box") and (found.get("keypoints") or found.get("text")) for found in findings)


@register.filter
def is_among(candidate: Mapping[str, Any], findings: list[Mapping[str, Any]]) -> bool:
    return any(all(found.get(key) == candidate.get(key) for key in ("media", "at_s", "box")) for found in findings)


@register.filter
def unsaid_in(reason: str | None, summary: str) -> str:
    """A summary gives the reasons of its first few findings only."""
    return reason if reason and reason.rstrip(".") not in summary else ""


@register.filter
def middle_s(file: File) -> float:
    return float(file.probe["duration_s"] / 2) if file.probe else 0.0
