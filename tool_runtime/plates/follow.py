"""Which sightings, from frame to frame, are of the same plate."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from rapidfuzz.distance import Levenshtein

from tool_runtime.plates.sightings import Sighting

LOST_FRAMES = 9
"""A plate that is missed in more searched frames than this is a new one on coming back."""
SAME_TEXT = 0.6
SIMILAR_TEXT = 0.3
REACH_WIDTHS = 2.0
"""Texts at least `SAME_TEXT` alike are one plate wherever they are; `SIMILAR_TEXT` needs them within this reach."""
SURE_CHANCE = 0.9
STEADY_FRAMES = 3


def follow(frames: Mapping[float, Sequence[Sighting]]) -> list[list[Sighting]]:
    trails: list[list[Sighting]] = []
    last_seen: dict[int, int] = {}
    for number, at_s in enumerate(sorted(frames)):
        last_seen = {trail: seen for trail, seen in last_seen.items() if number - seen <= LOST_FRAMES}
        waiting = dict(enumerate(frames[at_s]))
        pairs = [
            (_fit(trails[trail], sighting), trail, place) for trail in last_seen for place, sighting in waiting.items()
        ]
        for fit, trail, place in sorted(pairs, reverse=True):
            if fit > 0 and place in waiting and last_seen[trail] < number:
                trails[trail].append(waiting.pop(place))
                last_seen[trail] = number
        for sighting in waiting.values():
            last_seen[len(trails)] = number
            trails.append([sighting])
    return [part for trail in trails for part in _parted(trail)]


def _fit(trail: Sequence[Sighting], sighting: Sighting) -> float:
    """0 where the sighting cannot continue the trail."""
    alike = max(Levenshtein.normalized_similarity(seen.key, sighting.key) for seen in trail[-STEADY_FRAMES:])
    last, now = trail[-1].rows[-1], sighting.rows[-1]
    widths = math.hypot(now.x - last.x, now.y - last.y) / max(now.width, last.width)
    return alike + 0.1 / (1 + widths) if alike >= (SIMILAR_TEXT if widths <= REACH_WIDTHS else SAME_TEXT) else 0.0


def _parted(trail: list[Sighting]) -> Iterator[list[Sighting]]:
    """Where one text is read surely and steadily, then another is and the first never again, these are two vehicles."""
    sure = [place for place, sighting in enumerate(trail) if sighting.reading.chance >= SURE_CHANCE]
    runs = [(key, list(places)) for key, places in groupby(sure, key=lambda place: trail[place].key)]
    last_place = {key: places[-1] for key, places in runs}
    steady = [(key, places) for key, places in runs if len(places) >= STEADY_FRAMES]
    cuts = [
        places[0]
        for (before, _), (key, places) in pairwise(steady)
        if last_place[before] < places[0] and key not in before and before not in key
    ]
    return (trail[start:end] for start, end in pairwise([0, *cuts, len(trail)]))
