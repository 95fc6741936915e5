"""Find fights and assaults."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.leads import other_hazards

if TYPE_CHECKING:
    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples
    from tool_runtime.vision.prompts import Scores


class ViolenceArguments(Arguments):
    pose: str | None = Field(None, description='An earlier estimate_pose step, as "step 1": look at those people')


def examine(footage: "Footage", arguments: ViolenceArguments) -> Evidence:
    from tool_runtime.vision.fights import fights_in

    return fights_in(footage)


def glance(samples: "Samples") -> "Scores":
    from tool_runtime.vision.fight_words import WHOLE_FRAME

    return WHOLE_FRAME.scores(samples.embeddings)[samples.rows]


TOOL = Tool(
    name="detect_violence",
    description="Find fights and assaults.",
    subject="violence",
    arguments=ViolenceArguments,
    examine=examine,
    roles=("embedder", "action", "detector"),
    hazard="violence",
    leads=other_hazards("detect_violence"),
    glance=glance,
)
