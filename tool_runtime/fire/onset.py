"""Narrow down when a fire starts, between the last calm sample and the first burning one."""

from bisect import bisect_left

import numpy as np

from tool_runtime.fire.signs import Signs
from tool_runtime.fire.sweep import ZOOM_SIDE_PX, Look
from tool_runtime.footage import Footage
from tool_runtime.index.samples import SAMPLE_SIDE_PX
from tool_runtime.media.frames import Frame
from tool_runtime.vision.findings import FOUND_SCORE
from tool_runtime.vision.regions import WHOLE, crop

STEP_S = 0.25
FURTHEST_BACK_S = 3.0


def onset_s(footage: Footage, calm_s: float, first: Look) -> float:
    """The earliest moment after `calm_s` that burns where `first` does, to within `STEP_S`."""
    cropped = first.region != WHOLE
    earliest_s = max(calm_s, first.at_s - FURTHEST_BACK_S)
    times_s = footage.snap(np.arange(first.at_s - STEP_S, earliest_s + STEP_S / 4, -STEP_S).tolist())
    between_s = [at_s for at_s in times_s if earliest_s < at_s < first.at_s]
    frames = list(footage.frames(between_s, ZOOM_SIDE_PX if cropped else SAMPLE_SIDE_PX))

    def burns(frame: Frame) -> bool:
        return bool(Signs.in_pictures([crop(frame.rgb, first.region)]).scores(cropped)[0] >= FOUND_SCORE)

    place = bisect_left(frames, True, key=burns)
    return frames[place].at_s if place < len(frames) else first.at_s
