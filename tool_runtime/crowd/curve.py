"""The count over time: one look at each moment, and closer ones at crowded moments while the budget lasts."""

from collections.abc import Collection, Mapping

import numpy as np

from tool_runtime.crowd.dense import Count, count_closely, is_crowded
from tool_runtime.crowd.people import People
from tool_runtime.footage import Footage
from tool_runtime.index.samples import Samples
from tool_runtime.vision.detections import detections
from tool_runtime.vision.moments import moments

LOOKS = 60
LOOKS_A_SECOND = 0.5
"""No further crowded frame is begun after `LOOKS` passes over tiles, and this many for each second of footage."""


def counts_in(footage: Footage) -> tuple[dict[float, Count], int]:
    """By moment, in order; and how many crowded moments were left uncounted."""
    size_wh = (footage.probe.width, footage.probe.height)
    seen = {at_s: People.among(found, size_wh) for at_s, found in detections(footage, moments(footage.samples)).items()}
    waiting = {at_s: people for at_s, people in seen.items() if is_crowded(people)}
    counts = {at_s: Count(people.sure, people) for at_s, people in seen.items() if at_s not in waiting}
    looks_left = LOOKS + LOOKS_A_SECOND * (footage.span[1] - footage.span[0])
    while waiting and looks_left > 0:
        at_s = _next(waiting, [at_s for at_s, count in counts.items() if count.looks])
        whole = waiting.pop(at_s)
        close = count_closely(footage, at_s) or Count(0, whole)
        counts[at_s] = close if close.number >= whole.sure else Count(whole.sure, whole, close.looks)
        looks_left -= close.looks
    return dict(sorted(counts.items())), len(waiting)


def _next(waiting: Mapping[float, People], done_s: Collection[float]) -> float:
    """First the moment that seems fullest, then always the furthest from those done."""
    if not done_s:
        return max(waiting, key=lambda at_s: waiting[at_s].expected)
    times_s = np.array(list(waiting))
    return float(times_s[np.abs(times_s[:, None] - list(done_s)).min(axis=1).argmax()])


def held(numbers: Mapping[float, int], samples: Samples) -> list[tuple[float, int]]:
    """Each count, and again at the end of the stillness that follows it, so that the curve stays level there."""
    changed = samples.activity > 0
    points, last = dict(numbers), None
    for at_s, moved, moves_next in zip(samples.times_s.tolist(), changed, [*changed[1:], True], strict=True):
        last = numbers.get(at_s, None if moved else last)
        if last is not None and moves_next:
            points[at_s] = last
    return sorted(points.items())
