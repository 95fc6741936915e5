"""From a sweep to findings, each with its label, onset and box."""

from collections.abc import Iterator

from tool_runtime.fire.locate import box_of
from tool_runtime.fire.onset import onset_s
from tool_runtime.fire.sweep import Look
from tool_runtime.footage import Footage
from tool_runtime.results import Finding
from tool_runtime.vision.findings import FOUND_SCORE, JOIN_S, findings_in

LULL_S = 6.0
"""Flames that die down for no longer than this are the same fire."""


def events_in(footage: Footage, looks: list[Look]) -> Iterator[Finding]:
    """In order of time. Smoke that comes well before its flames is a finding of its own."""
    timeline = [(look.at_s, look.score) for look in looks]
    for run in findings_in(timeline, "", footage.media.name, footage.span, LULL_S):
        high = [look for look in looks if look.score >= FOUND_SCORE and run.start_s <= round(look.at_s, 3) <= run.end_s]
        calm_s = max((look.at_s for look in looks if look.at_s < high[0].at_s), default=None)
        start_s = footage.span[0] if calm_s is None else onset_s(footage, calm_s, high[0])
        flames = [look for look in high if look.flaming]
        if flames and flames[0].at_s - high[0].at_s > JOIN_S:
            yield _finding(footage, [look for look in high if look.at_s < flames[0].at_s], start_s, flames[0].at_s)
            start_s = flames[0].at_s
        yield _finding(footage, flames or high, start_s, run.end_s)


def _finding(footage: Footage, looks: list[Look], start_s: float, end_s: float) -> Finding:
    best = max(looks, key=lambda look: look.score)
    return Finding(
        label="fire" if best.flaming else "smoke",
        score=round(best.score, 4),
        media=footage.media.name,
        start_s=round(start_s, 3),
        end_s=round(end_s, 3),
        at_s=best.at_s,
        box=box_of(footage, best),
    )
