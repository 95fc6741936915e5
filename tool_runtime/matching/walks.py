"""The walks in a video or a folder of silhouettes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from tool_runtime.cache import cached_arrays, load_arrays, save_arrays
from tool_runtime.footage import Footage
from tool_runtime.index.plan import shortcuts
from tool_runtime.matching.following import STEP_S, follow, hidden_shares, size_wh, touches_edge
from tool_runtime.matching.gait import RATE_HZ, Gait
from tool_runtime.matching.silhouettes import aligned, read_folder
from tool_runtime.matching.vectors import Floats
from tool_runtime.media.source import Media
from tool_runtime.models.lock import model_id
from tool_runtime.models.pose import silhouette_cutter
from tool_runtime.spans import Span
from tool_runtime.vision.crops import scale_of
from tool_runtime.vision.detections import PERSON
from tool_runtime.vision.tracks import Sighting, Track

GAIT_VERSION = 1
CUT_RATE_HZ = 10
FRAME_SIDE_PX = 1280
SHORTEST_S, LONGEST_S = 1.5, 4.0
LEAST_HEIGHT_PX = 64
LEAST_TALLNESS = 1.3
MOST_HIDDEN = 0.2
SECONDS_PER_WALK = 4.0
"""One walk is cut out for each so many seconds of footage, to keep up with it."""
LEAST_BUDGET = 6


@dataclass(frozen=True)
class Walk:
    gait: Gait
    span: Span = (0.0, 0.0)
    sighting: Sighting | None = None
    """A folder has none."""


@dataclass(frozen=True)
class Walks:
    walks: list[Walk]
    people: int
    """Everyone seen, whether or not their silhouettes could be cut out."""


def walks_in(media: Media, span: Span) -> Walks:
    if media.path.is_dir():
        return _in_folder(media)
    return _in_video(media, span, model_id("detector"), model_id("silhouettes"), shortcuts())


@lru_cache(maxsize=2048)
def _in_folder(folder: Media) -> Walks:
    path = folder.cache_entry("silhouettes.npz", GAIT_VERSION)
    kept = cached_arrays(path, lambda: {"frames": read_folder(folder).astype(np.float16)})
    return Walks([Walk(Gait.of(kept["frames"].astype(np.float32)))], people=1)


@lru_cache(maxsize=16)
def _in_video(media: Media, span: Span, *_key: object) -> Walks:
    footage = Footage(media, span, {})
    tracks = follow(footage, [PERSON])
    hidden, full_wh = hidden_shares(tracks), (footage.probe.width, footage.probe.height)

    def is_clear(sighting: Sighting) -> bool:
        width, height = size_wh(sighting.box)
        upright = height >= max(LEAST_HEIGHT_PX, LEAST_TALLNESS * width)
        return upright and hidden[sighting] <= MOST_HIDDEN and not touches_edge(sighting.box, full_wh)

    stretches = {stretch: track for track in tracks if (stretch := _best_stretch(track, is_clear))}
    budget = max(LEAST_BUDGET, round((span[1] - span[0]) / SECONDS_PER_WALK))
    taken = sorted(stretches, key=_travel_px, reverse=True)[:budget]
    walks = [
        Walk(Gait.of(frames), (stretch.start_s, stretch.end_s), stretch.best)
        for stretch, frames in zip(taken, _silhouettes(footage, taken), strict=True)
    ]
    return Walks(walks, people=len(tracks))


def _best_stretch(track: Track, is_clear: Callable[[Sighting], bool]) -> Track | None:
    """The few seconds in clear view over which the person goes furthest."""
    runs = [tuple(run) for clear, run in groupby(track.sightings, is_clear) if clear]
    length = round(LONGEST_S / STEP_S) + 1
    stretches = [Track(run[first : first + length]) for run in runs for first in range(max(1, len(run) - length + 1))]
    usable = [each for each in stretches if SHORTEST_S - STEP_S / 2 <= each.end_s - each.start_s <= 2 * LONGEST_S]
    return max(usable, key=_travel_px, default=None)


def _travel_px(stretch: Track) -> float:
    return float(np.abs(np.subtract(stretch.sightings[-1].box, stretch.sightings[0].box)).sum())


def _silhouettes(footage: Footage, stretches: Sequence[Track]) -> list[Floats]:
    """Each stretch's aligned silhouettes, at the rate that a gait is measured at."""
    cutter = silhouette_cutter()
    paths = {each: footage.media.cache_entry("silhouettes.npz", GAIT_VERSION, cutter.id, each) for each in stretches}
    kept = {each: arrays["frames"] for each, path in paths.items() if (arrays := load_arrays(path)) is not None}
    cut: dict[Track, dict[float, Floats]] = {each: {} for each in stretches if each not in kept}
    ticks = (tick for each in cut for tick in range(int(each.start_s * CUT_RATE_HZ), int(each.end_s * CUT_RATE_HZ) + 2))
    for frame in footage.frames((tick / CUT_RATE_HZ for tick in ticks), FRAME_SIDE_PX):
        present = [each for each in cut if each.start_s <= frame.at_s <= each.end_s]
        poses = cutter.poses(frame.rgb, [_box_at(each, frame.at_s) * scale_of(frame) for each in present])
        for each, pose in zip(present, poses, strict=True):
            assert pose.mask is not None
            cut[each][frame.at_s] = aligned(pose.mask)
    for each, by_time in cut.items():
        kept[each] = _evenly(by_time).astype(np.float16)
        save_arrays(paths[each], {"frames": kept[each]})
    return [kept[each].astype(np.float32) for each in stretches]


def _box_at(stretch: Track, at_s: float) -> Floats:
    """Between the detector's boxes, and as wide as the longest step among them."""
    times_s = [sighting.at_s for sighting in stretch.sightings]
    boxes = np.array([sighting.box for sighting in stretch.sightings])
    x1, y1, x2, y2 = (np.interp(at_s, times_s, edges) for edges in boxes.T)
    width = (y2 - y1) * np.max((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]))
    return np.array([(x1 + x2 - width) / 2, y1, (x1 + x2 + width) / 2, y2], np.float32)


def _evenly(by_time: dict[float, Floats]) -> Floats:
    """Each moment takes the nearest silhouette, or an empty one where frames are too far apart to show a step."""
    frames = np.array([*by_time.values(), aligned(np.zeros((1, 1), bool))])
    if not by_time:
        return frames
    times_s = np.array(list(by_time))
    apart_s = np.abs(np.arange(times_s[0], times_s[-1] + 1e-6, 1 / RATE_HZ)[:, None] - times_s)
    return frames[np.where(apart_s.min(axis=1) <= 1 / CUT_RATE_HZ, apart_s.argmin(axis=1), -1)]
