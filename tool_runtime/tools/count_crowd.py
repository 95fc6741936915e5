"""Count the people in view over time: one by one where they are few, and tile by tile in a crowd."""

from typing import TYPE_CHECKING

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: Arguments) -> Evidence:
    from tool_runtime.crowd.report import evidence_of

    return evidence_of(footage)


TOOL = Tool(
    name="count_crowd",
    description="Count the people in view, and find when there are most.",
    subject="people",
    arguments=Arguments,
    examine=examine,
    roles=("detector",),
)
