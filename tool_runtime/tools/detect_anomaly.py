"""Find crimes, accidents and whatever else the site's rules or the question name."""

from typing import TYPE_CHECKING

from pydantic import Field

from tool_runtime.anomaly.rules import load_rules
from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.leads import other_hazards

if TYPE_CHECKING:
    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples
    from tool_runtime.vision.prompts import Scores


class AnomalyArguments(Arguments):
    scene: str | None = Field(None, max_length=100, description='The place, or the step that named it, as "step 1"')
    text: str | None = Field(None, max_length=400, description="A kind of event to look for as well")


def examine(footage: "Footage", arguments: AnomalyArguments) -> Evidence:
    from tool_runtime.anomaly.investigate import investigate

    return investigate(footage, _place(footage, arguments), arguments.text)


def _place(footage: "Footage", arguments: AnomalyArguments) -> str | None:
    if not footage.chained:
        return arguments.scene
    scenes = (result for result in footage.chained if result.tool == "recognize_scene")
    return next((f.label for result in scenes for f in result.findings if f.media == footage.media.name), None)


def glance(samples: "Samples") -> "Scores":
    from tool_runtime.anomaly.glance import glance_at

    return glance_at(samples)


def settings() -> object:
    from tool_runtime.vision.server import Server

    return load_rules(), Server.configured()


TOOL = Tool(
    name="detect_anomaly",
    description="Find crimes, accidents and other unusual events, with a reason for each.",
    subject="unusual events",
    arguments=AnomalyArguments,
    examine=examine,
    hazard="anomaly",
    leads=other_hazards("detect_anomaly"),
    glance=glance,
    settings=settings,
)
