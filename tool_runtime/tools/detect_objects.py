"""List what is in view, or find the things that some words name."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


class ObjectArguments(Arguments):
    text: str | None = Field(None, max_length=200, description='What to look for, such as "white van, ladder"')


def examine(footage: "Footage", arguments: ObjectArguments) -> Evidence:
    from tool_runtime.vision.objects import objects_in
    from tool_runtime.vision.phrases import phrases_in

    return objects_in(footage, phrases_in(arguments.text))


TOOL = Tool(
    name="detect_objects",
    description="Find people, vehicles and other objects, or the things that `text` names.",
    subject="such object",
    arguments=ObjectArguments,
    examine=examine,
    roles=("detector", "embedder", "grounding"),
)
