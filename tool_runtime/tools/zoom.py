"""Look closely at part of a frame."""

from typing import TYPE_CHECKING

from tool_runtime.navigation.arguments import BoxArguments
from tool_runtime.tools.base import Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: BoxArguments) -> Evidence:
    from tool_runtime.navigation.close_up import zoom

    return zoom(footage, arguments)


TOOL = Tool(
    name="zoom",
    description="Show a close-up of `text`, or of `box` at start_s.",
    subject="matching detail",
    arguments=BoxArguments,
    examine=examine,
    roles=("embedder", "detector", "grounding"),
)
