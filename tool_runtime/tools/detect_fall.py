"""Find people who fall, or who lie on the ground."""

from typing import TYPE_CHECKING

from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.leads import other_hazards

if TYPE_CHECKING:
    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples
    from tool_runtime.vision.prompts import Scores


def examine(footage: "Footage", arguments: Arguments) -> Evidence:
    from tool_runtime.vision.falls import falls_in

    return falls_in(footage)


def glance(samples: "Samples") -> "Scores":
    from tool_runtime.vision.fall_words import LYING

    return LYING.scores(samples.embeddings)[samples.rows]


TOOL = Tool(
    name="detect_fall",
    description="Find people who fall, or who lie on the ground.",
    subject="fall",
    arguments=Arguments,
    examine=examine,
    roles=("embedder", "detector"),
    hazard="fall",
    leads=other_hazards("detect_fall"),
    glance=glance,
)
