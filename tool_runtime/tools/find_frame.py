"""Find the one frame that shows something best, or first, or last."""

from typing import TYPE_CHECKING

from tool_runtime.navigation.arguments import TextArguments
from tool_runtime.tools.base import Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: TextArguments) -> Evidence:
    from tool_runtime.navigation.find import find_frame

    return find_frame(footage, arguments.text)


TOOL = Tool(
    name="find_frame",
    description="Find the one frame that shows `text` best, or where it arrives or leaves.",
    subject="matching frame",
    arguments=TextArguments,
    examine=examine,
    roles=("embedder", "detector"),
)
