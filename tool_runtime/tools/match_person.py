"""Find the person in a picture again, by clothes, hair and build. Faces are not recognised."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


class PersonArguments(Arguments):
    query: str = Field(min_length=1, description="The name of a picture of the person")


def examine(footage: "Footage", arguments: PersonArguments) -> Evidence:
    from tool_runtime.matching.by_appearance import search
    from tool_runtime.matching.kinds import PERSON_KIND

    return search(footage, PERSON_KIND, footage.library[arguments.query])


TOOL = Tool(
    name="match_person",
    description="Find the person in a picture again, by appearance.",
    subject="matching person",
    arguments=PersonArguments,
    examine=examine,
    roles=("appearance", "embedder", "detector"),
)
