"""One thing that a question asks for, and the calls that answer it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations, product

from pydantic import JsonValue

from analysis.request import HAZARD_TOOLS, Check, Looks
from tool_runtime.spans import Span
from training.sandbox.stretches import Said
from training.tasks import Wanted

OPEN = ("recognize_scene", *HAZARD_TOOLS.values())
TOOLS: dict[str, tuple[str, ...]] = {
    "fire": ("detect_fire_smoke",),
    "violence": ("detect_violence",),
    "fall": ("detect_fall",),
    "weapon": ("detect_weapon",),
    "count": ("count_crowd",),
    "scene": ("recognize_scene",),
    "pose": ("estimate_pose",),
    "pose_violence": ("estimate_pose", "detect_violence"),
    "plates": ("read_plates",),
    "plate": ("read_plates",),
    "person": ("match_person",),
    "vehicle": ("match_vehicle",),
    "gait": ("match_gait",),
    "open": OPEN,
    "event": OPEN,
    "objects": ("detect_objects",),
    "moment": ("find_segment",),
    "describe": ("describe",),
    "browse": ("browse",),
    "zoom": ("zoom",),
    "enhance": ("enhance",),
}
"""For each file in `data/requests/`."""


@dataclass(frozen=True)
class Ask:
    intent: str
    files: tuple[str, ...]
    when: Said | None = None
    arguments: dict[str, str] = field(default_factory=dict)

    def checks(self, looks: Looks) -> Iterator[Check]:
        for tool, file in product(TOOLS[self.intent], self.files):
            span = self.when.span(looks[file].probe.duration_s) if self.when else None
            check = Check(tool, file, span, self.arguments)
            if TOOLS[self.intent] != OPEN:
                yield check
            elif tool == OPEN[0]:
                yield replace(check, arguments={}, origin="helper", why="what is unusual depends on the place")
            else:
                sought = self.arguments if tool == "detect_anomaly" else {}
                yield replace(check, arguments=sought, why="an open question covers every hazard")


def paths_of(asks: Sequence[Ask], looks: Looks, leads: Sequence[Wanted]) -> tuple[tuple[Wanted, ...], ...]:
    """The asks in any order, with files together or apart, and with or without poses before a fight."""
    posed = any(ask.intent == "pose" for ask in asks)
    ways = [
        [ask, replace(ask, intent="pose_violence")] if ask.intent == "violence" and not posed else [ask] for ask in asks
    ]
    sharing = [True, False] if any(len(ask.files) > 1 for ask in asks) else [True]
    return tuple(
        (*(wanted for calls in order for wanted in calls), *leads)
        for together in sharing
        for way in product(*([list(_wanted(ask, looks, together)) for ask in choices] for choices in ways))
        for order in permutations(way)
    )


def _wanted(ask: Ask, looks: Looks, together: bool) -> Iterator[Wanted]:
    calls: dict[tuple[str, Span | None, str], list[Check]] = {}
    for check in ask.checks(looks):
        if TOOLS[ask.intent] == OPEN and check.tool not in OPEN[:2]:
            yield Wanted(check.tool, {"media": check.media}, covers=check.extent(looks))
        else:
            calls.setdefault((check.tool, check.span, "" if together else check.media), []).append(check)
    for first, *others in calls.values():
        files: list[JsonValue] = [check.media for check in (first, *others)]
        longest_s = max(looks[str(file)].probe.duration_s for file in files)
        start_s, end_s = first.span or (0, math.ceil(longest_s))
        # No report depends on the wording of a question to `describe`, or of an event that an open check covers anyway.
        sought = {} if first.tool in ("describe", "detect_anomaly") else first.arguments
        yield Wanted(first.tool, {"media": files if others else files[0], "start_s": start_s, "end_s": end_s, **sought})
