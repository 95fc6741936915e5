"""Find fire and smoke: whole frames from the index, a zoom on what glows, then the onset and a box."""

from typing import TYPE_CHECKING

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples
    from tool_runtime.vision.prompts import Scores


def examine(footage: "Footage", arguments: Arguments) -> Evidence:
    from tool_runtime.fire.events import events_in
    from tool_runtime.fire.sweep import sweep

    looks = sweep(footage)
    timeline = [(look.at_s, look.score) for look in looks]
    return Evidence(max(look.score for look in looks), list(events_in(footage, looks)), timeline)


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
    leads=("count_crowd",),
    glance=glance,
)
