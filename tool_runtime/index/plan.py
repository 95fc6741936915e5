"""Which frames the index looks at, and how a video splits into parts. Only the packet table decides."""

import os
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tool_runtime.media.track import Track

PART_S = 60.0
MOST_PARTS = 64
"""Each part opens the file anew, which takes time in proportion to its length."""
SPARSEST_S = 2.0
DENSEST_S = 0.5
SAMPLES_WANTED = 30
KEY_SLACK = 1.3
"""Key frames this much further apart than the interval will still do, as they cost so much less."""
BURST = 4.0
"""An encoder's own rate control makes frames up to about three times as large."""
SMALL_VIDEO_PIXELS = 2e9
"""Up to here, about 40 s of 1080p, every frame is decoded."""


def shortcuts() -> bool:
    """VTO_SHORTCUTS=0 decodes every frame and embeds every sample, to measure what the shortcuts cost."""
    return os.environ.get("VTO_SHORTCUTS") != "0"


def decodes_everything(track: Track) -> bool:
    return not shortcuts() or len(track.shown) * track.header.width * track.header.height <= SMALL_VIDEO_PIXELS


def part_bounds(track: Track) -> list[tuple[int, int]]:
    """Ranges of places in `track.shown`. Each but the first starts on a key frame."""
    key_places = _key_places(track)
    marks_s = np.arange(0, track.duration_s, max(PART_S, track.duration_s / MOST_PARTS))
    nearest = np.minimum(np.searchsorted(track.shown_s[key_places], marks_s), len(key_places) - 1)
    return list(pairwise([*np.unique(key_places[nearest]).tolist(), len(track.shown)]))


def sample_places(track: Track, first: int, stop: int) -> NDArray[np.intp]:
    """Key frames where they come often enough, frames in between where they do not, and the last frame of all."""
    interval_s = float(np.clip(track.duration_s / SAMPLES_WANTED, DENSEST_S, SPARSEST_S if shortcuts() else 1.0))
    key_places = _key_places(track)
    bursts = _bursts(track, key_places)
    ends_s = np.append(track.shown_s[key_places[1:]], track.duration_s)
    times_s: list[float] = []
    for group in np.flatnonzero((key_places >= first) & (key_places < stop)):
        start_s, end_s = float(track.shown_s[key_places[group]]), float(ends_s[group])
        every_s = DENSEST_S if bursts[group] else interval_s
        if times_s and end_s - times_s[-1] <= every_s + track.step_s / 2:
            continue
        count = 1 if end_s - start_s <= every_s * KEY_SLACK else int(np.ceil(round((end_s - start_s) / every_s, 1)))
        times_s.extend(np.linspace(start_s, end_s, count, endpoint=False).tolist())
    if stop == len(track.shown) and track.shown_s[-1] - times_s[-1] > interval_s / 2:
        times_s.append(float(track.shown_s[-1]))
    after_gaps_s = [end_s for _, end_s in track.gaps]
    places = np.unique(track.places_at(times_s + after_gaps_s))
    return places[(places >= first) & (places < stop)]


def _key_places(track: Track) -> NDArray[np.intp]:
    return np.unique(np.append(0, track.places_at(track.times_s[track.keys])))


def _bursts(track: Track, key_places: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Groups with a far larger frame than a neighbour has: something may have come and gone between key frames."""
    sizes = track.packets["size"][track.shown].astype(np.float64)
    key_sizes = sizes[key_places]
    sizes[key_places] = 0
    peaks = np.maximum.reduceat(sizes, key_places)
    around = np.pad(peaks, 1, mode="reflect")
    bursts: NDArray[np.bool_] = (peaks > BURST * np.minimum(around[:-2], around[2:])) & (peaks > key_sizes / 50)
    return bursts
