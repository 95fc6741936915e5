"""Find the vehicle in a picture again, by shape, trim and paint."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


class VehicleArguments(Arguments):
    query: str = Field(min_length=1, description="The name of a picture of the vehicle")


def examine(footage: "Footage", arguments: VehicleArguments) -> Evidence:
    from tool_runtime.matching.by_appearance import search
    from tool_runtime.matching.kinds import VEHICLE_KIND

    return search(footage, VEHICLE_KIND, footage.library[arguments.query])


TOOL = Tool(
    name="match_vehicle",
    description="Find the vehicle in a picture again, by appearance.",
    subject="matching vehicle",
    arguments=VehicleArguments,
    examine=examine,
    roles=("appearance", "detector"),
)
