"""Whoever the detector misses in a frame is either part of the background or unlike it.

So the background is searched closely, tile by tile, and all that differs from it is blurred.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from tool_runtime.cache import Arrays, cached_arrays
from tool_runtime.crowd.people import People
from tool_runtime.crowd.tiles import Tile
from tool_runtime.footage import RELEASE, Footage
from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import Rgb, fitted_wh
from tool_runtime.models.detector import detector
from tool_runtime.redaction.zones import Boxes, grown
from tool_runtime.spans import Span
from tool_runtime.vision.regions import crop

BACKGROUND_FRAMES = 9
BACKGROUND_SIDE_PX = 1920
FINE_FROM_PX = 1400
"""A picture this large is searched in sixteenths as well as quarters."""
MOTION_SIDE_PX = 320
MOTION_LEVELS = 14
MOTION_REACH_PX = 7
LEAST_CHANCE = 0.15
CROWD = 15
"""Among this many people some are always missed, so the whole picture is blurred."""


@dataclass(frozen=True, eq=False)
class Scene:
    background: Rgb
    people: Boxes
    chances: Boxes
    is_crowded: bool

    def unlike(self, frame: Frame) -> Boxes:
        """A box round each patch that differs. Boxes, since plain clothes leave holes in a patch."""
        difference = cv2.absdiff(_small(frame.rgb, self.background.shape[1::-1]), self.background).max(axis=2)
        reach = np.ones((MOTION_REACH_PX, MOTION_REACH_PX), np.uint8)
        patches = cv2.dilate((difference > MOTION_LEVELS).astype(np.uint8), reach)
        stats = cv2.connectedComponentsWithStats(patches)[2][1:, :4].astype(np.float32)
        scale = np.tile(np.divide(frame.full_wh, self.background.shape[1::-1]), 2)
        return grown(np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:]]) * scale, 0.1)


def scene_of(footage: Footage, span: Span) -> Scene | None:
    """None where no frame decodes."""
    key = (RELEASE, detector().id, span)
    kept = cached_arrays(footage.media.cache_entry("scene.npz", *key), lambda: _searched(footage, span))
    return Scene(kept["background"], kept["people"], kept["chances"], bool(kept["crowded"])) if kept else None


def _searched(footage: Footage, span: Span) -> Arrays:
    frames = list(footage.frames(np.linspace(*span, BACKGROUND_FRAMES), BACKGROUND_SIDE_PX))
    if not frames:
        return {}
    background = np.median([frame.rgb for frame in frames], axis=0).astype(np.uint8)
    levels = [[Tile()], Tile().quarters()]
    if max(background.shape) >= FINE_FROM_PX:
        levels.append([tile for quarter in levels[1] for tile in quarter.quarters()])
    found = {tile: _people(background, tile) for level in levels for tile in level}
    counts = [sum(found[t].select(t.owns(found[t].boxes_xyxy_norm)).sure for t in level) for level in levels]
    people = People.joined(list(found.values()))
    people = people.select(people.chances >= LEAST_CHANCE)
    return {
        "background": _small(background, fitted_wh(*frames[0].full_wh, MOTION_SIDE_PX)),
        "people": (people.boxes_xyxy_norm * np.tile(frames[0].full_wh, 2)).astype(np.float32),
        "chances": people.chances,
        "crowded": np.array(max(counts) >= CROWD),
    }


def _people(background: Rgb, tile: Tile) -> People:
    view = np.ascontiguousarray(crop(background, tile.view))
    return People.among(detector().detect([view])[0], view.shape[1::-1], tile.view)


def _small(rgb: Rgb, size_wh: tuple[int, ...]) -> Rgb:
    """Smoothed, so that grain and coding noise are not taken for movement."""
    return np.asarray(cv2.GaussianBlur(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), (3, 3), 0), np.uint8)
