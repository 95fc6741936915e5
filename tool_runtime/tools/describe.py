"""Ask a vision-language model what it sees."""

from typing import TYPE_CHECKING

from tool_runtime.models.lock import model_id
from tool_runtime.navigation.arguments import QuestionArguments
from tool_runtime.tools.base import Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


def examine(footage: "Footage", arguments: QuestionArguments) -> Evidence:
    from tool_runtime.navigation.description import description

    return description(footage, arguments.text)


def settings() -> object:
    """Which model answers. The local one is fetched only where none is served."""
    from tool_runtime.vision.server import Server

    return Server.configured() or model_id("describer")


TOOL = Tool(
    name="describe",
    description="Have a model describe a frame, or answer `text` about it. Its words are unchecked.",
    subject="a description",
    arguments=QuestionArguments,
    examine=examine,
    settings=settings,
)
