"""Read number plates: find text, follow it from frame to frame, vote on it, and keep what is on a plate."""

from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from tool_runtime.tools.base import Arguments, Evidence, Tool

if TYPE_CHECKING:
    from tool_runtime.footage import Footage


class PlateArguments(Arguments):
    plate: str | None = Field(
        None, max_length=32, description="A plate to look for, whole or partial; ? stands for one character, * for any"
    )

    @field_validator("plate")
    @classmethod
    def _names_a_character(cls, plate: str | None) -> str | None:
        plate = (plate or "").strip()
        if plate and not any(map(str.isalnum, plate)):
            raise ValueError("give at least one letter or digit")
        return plate or None


def examine(footage: "Footage", arguments: PlateArguments) -> Evidence:
    from tool_runtime.plates.follow import follow
    from tool_runtime.plates.judge import judge
    from tool_runtime.plates.report import evidence_of
    from tool_runtime.plates.sightings import sightings_in

    frames = sightings_in(footage)
    return evidence_of(footage, frames, judge(footage, follow(frames)), arguments.plate)


TOOL = Tool(
    name="read_plates",
    description="Read number plates, or look for one.",
    subject="number plate",
    arguments=PlateArguments,
    examine=examine,
    roles=("plates", "embedder"),
)
