"""Judge a camera's samples within its zones and outside its masks."""

from dataclasses import replace

import numpy as np

from tool_runtime.live.orders import Areas, Wants
from tool_runtime.live.reports import Sighting
from tool_runtime.live.things import labels_for
from tool_runtime.live.view import ViewJudge
from tool_runtime.media.upright import Rgb
from tool_runtime.vision.regions import WHOLE, crop

MASK_LEVEL = 114


class Sentry:
    def __init__(self, wants: Wants, areas: Areas) -> None:
        unknown = tuple(phrase for phrase in wants.things if not labels_for(phrase))
        things = tuple(phrase for phrase in wants.things if phrase not in unknown)
        wants = Wants(wants.hazards, wants.events + unknown, things)
        self._masks = [mask.box_xyxy_norm for mask in areas.masks]
        regions = {zone.name: zone.box_xyxy_norm for zone in areas.zones} or {"": WHOLE}
        self._views = [(name, region, ViewJudge(wants)) for name, region in regions.items()]

    @property
    def is_quiet(self) -> bool:
        return all(judge.is_quiet for _, _, judge in self._views)

    def see(self, at_s: float, rgb: Rgb, *, is_hurried: bool = False, is_alone: bool = False) -> list[Sighting]:
        """At most one sighting for each kind and zone. `at_s` must grow."""
        if self._masks:
            rgb = rgb.copy()
            for mask in self._masks:
                crop(rgb, mask)[:] = MASK_LEVEL
        found: dict[tuple[str, str], Sighting] = {}
        for name, region, judge in self._views:
            for sighting in judge.see(at_s, np.ascontiguousarray(crop(rgb, region)), is_hurried, is_alone):
                found.setdefault((sighting.kind, name), replace(sighting, zone=name))
        return list(found.values())
