"""Count the people in view over time."""

from typing import TYPE_CHECKING

from tool_runtime.results import Finding
from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage

COUNTED_SCORE = 0.7


def examine(footage: "Footage", arguments: Arguments) -> Evidence:
    from tool_runtime.vision.detections import whole_pixels
    from tool_runtime.vision.moments import moments
    from tool_runtime.vision.people import people_at

    seen = people_at(footage, moments(footage.samples), COUNTED_SCORE)
    at_s, people = max(seen.items(), key=lambda moment: len(moment[1]), default=(0.0, []))
    if not people:
        return Evidence(0.0, timeline=[(at_s, 0.0) for at_s in seen])
    peak = Finding(
        label="people",
        score=round(sum(person.score for person in people) / len(people), 4),
        media=footage.media.name,
        start_s=at_s,
        end_s=at_s,
        at_s=at_s,
        boxes=[whole_pixels(person.box) for person in people],
        count=len(people),
    )
    return Evidence(peak.score, [peak], [(at_s, len(found) / len(people)) for at_s, found in seen.items()])


TOOL = Tool(
    name="count_crowd",
    description="Count the people in view, and find when there are most.",
    subject="people",
    arguments=Arguments,
    examine=examine,
    roles=("detector",),
)
