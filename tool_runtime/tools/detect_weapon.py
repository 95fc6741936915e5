"""Find guns and knives."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.leads import other_hazards

if TYPE_CHECKING:
    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples
    from tool_runtime.vision.prompts import Scores


class WeaponArguments(Arguments):
    text: str | None = Field(None, max_length=200, description='More things to count as weapons, such as "axe, bat"')


def examine(footage: "Footage", arguments: WeaponArguments) -> Evidence:
    from tool_runtime.vision.phrases import phrases_in
    from tool_runtime.vision.weapons import weapons_in

    return weapons_in(footage, phrases_in(arguments.text))


def glance(samples: "Samples") -> "Scores":
    from tool_runtime.vision.weapon_words import holding

    return holding().scores(samples.embeddings)[samples.rows]


TOOL = Tool(
    name="detect_weapon",
    description="Find guns, knives and any other weapon that `text` names.",
    subject="weapon",
    arguments=WeaponArguments,
    examine=examine,
    roles=("embedder", "detector", "pose", "grounding"),
    hazard="weapon",
    leads=other_hazards("detect_weapon"),
    glance=glance,
)
