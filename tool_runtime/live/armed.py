"""A weapon is too small for a glance, so the weapon tool itself looks at people's hands, as time allows."""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tool_runtime.live.recent import Look, Recent
from tool_runtime.live.reports import Sighting
from tool_runtime.results import Finding
from tool_runtime.vision.prompts import calibrated
from tool_runtime.vision.weapons import MARGIN_WIDTH, MOST_CAUTION, weapons_in

EVERY_S = 4.0
TIME_SHARE = 0.15
"""Of a camera's time. A crowd takes longer, and so is looked at less often."""
ENDLESS_SCORE = calibrated(MOST_CAUTION, 0.0, MARGIN_WIDTH).item()
"""What the tool asks of the longest video."""


class Hands:
    def __init__(self) -> None:
        self._due_s = float("-inf")

    def sightings(self, looks: Sequence[Look], is_alone: bool) -> list[Sighting]:
        """In video it must show plainly, and again in the look before."""
        if looks[-1].at_s < self._due_s or not (is_alone or len(looks) > 1):
            return []
        began = time.monotonic()
        found = _weapon_in(looks[-1])
        if found and not is_alone and not (found.score >= ENDLESS_SCORE and _weapon_in(looks[-2])):
            found = None
        self._due_s = looks[-1].at_s + max(EVERY_S, (time.monotonic() - began) / TIME_SHARE)
        return [Sighting("weapon", "weapon", found.score, found.reason or "")] if found else []


def _weapon_in(look: Look) -> Finding | None:
    with TemporaryDirectory() as scratch:
        return next(iter(weapons_in(Recent([look], Path(scratch)), ()).findings), None)
