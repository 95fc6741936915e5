"""A question as it was understood: the checks that would answer it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tool_runtime.results import FirstLook, Hazard, Unexamined
from tool_runtime.spans import Span

Looks = Mapping[str, FirstLook]
Origin = Literal["asked", "helper", "hint", "lead", "volunteered"]
"""A helper only feeds a later check, so no verdict waits for it. A volunteered check is the policy's own idea."""

ASKED = "it was asked"

HAZARD_TOOLS: dict[Hazard, str] = {
    "anomaly": "detect_anomaly",
    "fire": "detect_fire_smoke",
    "violence": "detect_violence",
    "fall": "detect_fall",
    "weapon": "detect_weapon",
}


@dataclass(frozen=True)
class Check:
    """One tool over one stretch of one file."""

    tool: str
    media: str
    span: Span | None = None
    """None is the whole file."""
    arguments: Mapping[str, str] = field(default_factory=dict)
    """What to look for: `text`, `plate` or `query`."""
    origin: Origin = "asked"
    why: str = ASKED

    def extent(self, looks: Looks) -> Span:
        """The part of the span that lies in the file."""
        duration_s = looks[self.media].probe.duration_s
        start_s, end_s = self.span or (0.0, duration_s)
        return min(start_s, duration_s), min(end_s, duration_s)


@dataclass(frozen=True)
class AskBack:
    """A part of the question that only the analyst can settle."""

    question: str
    gap: Unexamined

    @classmethod
    def about(cls, media: str, why: str, question: str, span: Span = (0.0, 0.0)) -> "AskBack":
        return cls(question, Unexamined(media=media, start_s=span[0], end_s=span[1], why=why))


@dataclass(frozen=True)
class Request:
    """With neither checks nor anything to ask back, the question needs no tool."""

    checks: tuple[Check, ...] = ()
    ask_backs: tuple[AskBack, ...] = ()
    guessed: bool = False
    """Some of the wording was not understood, so every hazard is checked."""
