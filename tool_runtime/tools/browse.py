"""See a whole span at a glance."""

from typing import TYPE_CHECKING

from tool_runtime.navigation.arguments import TextArguments
from tool_runtime.tools.base import Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: TextArguments) -> Evidence:
    from tool_runtime.navigation.overview import overview

    return overview(footage, arguments.text)


TOOL = Tool(
    name="browse",
    description="Get an overview: when things move, and what a few frames hold.",
    subject="an overview",
    arguments=TextArguments,
    examine=examine,
    roles=("embedder", "detector"),
)
