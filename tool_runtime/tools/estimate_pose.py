"""Follow each person, and give their joints at the moment that shows them best."""

from typing import TYPE_CHECKING

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: Arguments) -> Evidence:
    from tool_runtime.vision.postures import postures_in

    return postures_in(footage)


TOOL = Tool(
    name="estimate_pose",
    description="Give each person's joints and posture.",
    subject="people",
    arguments=Arguments,
    examine=examine,
    roles=("detector", "pose"),
)
