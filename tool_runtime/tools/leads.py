"""What a hazard leads to, and how far."""

from tool_runtime.spans import Span

HAZARD_CHECKS = ("detect_violence", "detect_weapon", "detect_fall", "detect_fire_smoke")
SHORT_FILE_S = 120.0
"""A file this short is most likely one incident, cut out by someone, and costs little to check in full."""


def other_hazards(tool: str) -> tuple[str, ...]:
    """Incidents cascade in any order, so each hazard leads to all the others."""
    return tuple(other for other in HAZARD_CHECKS if other != tool)


def reach(span: Span, duration_s: float) -> Span | None:
    """What a hint or lead over `span` must cover. None is the whole file."""
    return None if duration_s <= SHORT_FILE_S else span
