"""Find whoever walks as the person in a clip does, from silhouettes."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


class GaitArguments(Arguments):
    query: str = Field(min_length=1, description="The name of a video of the person walking")


def examine(footage: "Footage", arguments: GaitArguments) -> Evidence:
    from tool_runtime.matching.by_gait import search

    return search(footage, footage.library[arguments.query])


TOOL = Tool(
    name="match_gait",
    description="Find the person in a video again, by how they walk.",
    subject="matching gait",
    arguments=GaitArguments,
    examine=examine,
    roles=("detector", "silhouettes"),
    takes_folders=True,
)
