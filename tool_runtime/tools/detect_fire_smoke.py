"""Find fire and smoke: whole frames from the index, a zoom on what glows, then the onset and a box."""

from typing import TYPE_CHECKING

from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.leads import other_hazards

if TYPE_CHECKING:
    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples
    from tool_runtime.vision.prompts import Scores

DOUBT_SCORE = 0.4
"""Footage that comes this close to a finding is not called clear."""


def examine(footage: "Footage", arguments: Arguments) -> Evidence:
    from tool_runtime.fire.events import events_in
    from tool_runtime.fire.sweep import sweep

    looks, unzoomed = sweep(footage)
    timeline = [(look.at_s, look.score) for look in looks]
    best, findings = max(looks, key=lambda look: look.score), list(events_in(footage, looks))
    near_miss = not findings and best.score >= DOUBT_SCORE
    doubt = f"the frame at {best.at_s:.1f} s may show fire or smoke" if near_miss else None
    changes = "1 small change in the picture was" if unzoomed == 1 else f"{unzoomed} small changes in the picture were"
    limit = f"{changes} not looked at closely" if unzoomed else None
    return Evidence(best.score, findings, timeline, doubt=doubt, limit=limit)


def glance(samples: "Samples") -> "Scores":
    from tool_runtime.fire.signs import Signs

    return Signs.of(samples.embeddings).scores()[samples.rows]


TOOL = Tool(
    name="detect_fire_smoke",
    description="Find fire and smoke.",
    subject="fire or smoke",
    arguments=Arguments,
    examine=examine,
    hazard="fire",
    leads=(*other_hazards("detect_fire_smoke"), "count_crowd"),
    glance=glance,
)
