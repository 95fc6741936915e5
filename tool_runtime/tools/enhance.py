"""Make a poor frame easier to see, and mark it as enhanced."""

from typing import TYPE_CHECKING

from tool_runtime.navigation.arguments import BoxArguments
from tool_runtime.tools.base import Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: BoxArguments) -> Evidence:
    from tool_runtime.navigation.close_up import enhance

    return enhance(footage, arguments)


TOOL = Tool(
    name="enhance",
    description="Brighten, denoise, enlarge and sharpen a frame, or part of one.",
    subject="a clearer picture",
    arguments=BoxArguments,
    examine=examine,
    roles=("embedder", "detector", "grounding"),
)
