"""Find the stretches of a video that show what some words name."""

from typing import TYPE_CHECKING

from tool_runtime.navigation.arguments import TextArguments
from tool_runtime.tools.base import Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: TextArguments) -> Evidence:
    from tool_runtime.navigation.find import find_segments

    return find_segments(footage, arguments.text)


TOOL = Tool(
    name="find_segment",
    description='Find the stretches that show `text`, such as "white van arrives".',
    subject="matching moment",
    arguments=TextArguments,
    examine=examine,
    roles=("embedder", "detector"),
)
