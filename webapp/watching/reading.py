"""What a standing question asks to be alerted to. It is read as the agent reads it, and needs its models."""

from dataclasses import dataclass

from analysis.questions.understand import understand
from analysis.request import HAZARD_TOOLS
from tool_runtime.live.orders import Wants
from tool_runtime.results import FirstLook, Probe
from tool_runtime.tools.registry import tools
from tool_runtime.vision.phrases import phrases_in

_DAY = Probe(kind="video", duration_s=86400, width=1920, height=1080, frames=1)
_SEEKERS = ("detect_objects", "find_segment")


@dataclass(frozen=True)
class Reading:
    """In words, for the camera's page."""

    alerts_on: list[str]
    leaves_out: list[str]
    caveat: str


def read(question: str) -> tuple[Wants, Reading]:
    request = understand(question, {"live.mkv": FirstLook(media="live.mkv", probe=_DAY)})
    asked = [(check.tool, check.arguments.get("text", "")) for check in request.checks if check.origin == "asked"]
    hazards = tuple(hazard for hazard, tool in HAZARD_TOOLS.items() if tool in dict(asked))
    events = tuple(dict.fromkeys(text for tool, text in asked if text and tool == HAZARD_TOOLS["anomaly"]))
    things = tuple(dict.fromkeys(phrase for tool, text in asked if tool in _SEEKERS for phrase in phrases_in(text)))
    is_unwatchable = any(tool not in HAZARD_TOOLS.values() and not (tool in _SEEKERS and text) for tool, text in asked)

    caveat = ""
    if request.guessed or request.ask_backs or not asked:
        hazards, caveat = tuple(HAZARD_TOOLS), "The question was not wholly understood, so every hazard raises alerts."
    elif is_unwatchable:
        hazards = tuple(HAZARD_TOOLS)
        caveat = "Part of the question raises no alerts, and is answered only in investigations. Every hazard does."
    subjects = {hazard: tools()[tool].subject for hazard, tool in HAZARD_TOOLS.items()}
    alerts_on = [*events, *things, *(subjects[hazard] for hazard in hazards)]
    leaves_out = [subject for hazard, subject in subjects.items() if hazard not in hazards]
    return Wants(hazards, events, things), Reading(alerts_on, leaves_out, caveat)
