"""Counting a crowd. DETR marks only 15 to 20 people at a look, so a full tile is looked at again in quarters."""

from dataclasses import dataclass

import numpy as np

from tool_runtime.cache import Arrays
from tool_runtime.crowd.people import People
from tool_runtime.crowd.tiles import Tile
from tool_runtime.footage import Footage
from tool_runtime.media.upright import Rgb
from tool_runtime.models.detector import detector
from tool_runtime.vision.regions import crop

RECIPE = 1
"""Raise it when tiles are counted differently, so that kept counts are made again."""
FRAME_SIDE_PX = 1920
INPUT_SIDES_PX = (640, 480, 352)
"""For the tiles of each level. There are no further levels."""
FULL_PICTURE = 13
FULL_TILE = 9
TALLEST = 0.6
"""A look is full with this many people who are under this share of its height. Taller ones are not missed."""
COARSE_SIDE_PX = 720
COARSE_GAIN = 2.0
"""The finer tiles of a picture this small are blurred, and invent people. They must multiply the count by this."""
UNHIDDEN = 50
HIDDEN_POWER = 0.3
"""In a crowd larger than `UNHIDDEN`, a growing share is hidden behind others."""


@dataclass(frozen=True)
class Count:
    number: int
    people: People
    looks: int = 0
    """The detector's passes over tiles. Where there were any, the number is an estimate."""


def is_crowded(whole: People) -> bool:
    return whole.shorter_than(TALLEST).expected >= FULL_PICTURE


def count_closely(footage: Footage, at_s: float) -> Count | None:
    """None where the frame is damaged."""
    key = ("crowd", detector().id, RECIPE)
    kept = footage.per_frame(key, [at_s], FRAME_SIDE_PX, lambda frames: (_tiled(frame.rgb) for frame in frames))
    for arrays in kept.values():
        people = People(arrays["boxes"], arrays["chances"])
        number = people.expected * max(people.expected / UNHIDDEN, 1) ** HIDDEN_POWER
        return Count(round(number), people, int(arrays["looks"]))
    return None


def _tiled(rgb: Rgb) -> Arrays:
    people, looks = _in_quarters(rgb, Tile())
    return {"boxes": people.boxes_xyxy_norm, "chances": people.chances, "looks": np.array(looks)}


def _in_quarters(rgb: Rgb, whole: Tile) -> tuple[People, int]:
    tiles = whole.quarters()
    views = [crop(rgb, tile.view) for tile in tiles]
    least_gain = COARSE_GAIN if max(rgb.shape) <= COARSE_SIDE_PX else 1.0
    parts, looks = [], len(tiles)
    for tile, view, found in zip(tiles, views, detector().detect(views, INPUT_SIDES_PX[whole.level]), strict=True):
        people = People.among(found, view.shape[1::-1], tile.view).without_parts()
        people = people.select(tile.owns(people.boxes_xyxy_norm))
        if tile.level < len(INPUT_SIDES_PX) and people.shorter_than(TALLEST * tile.side).expected >= FULL_TILE:
            finer, more_looks = _in_quarters(rgb, tile)
            looks += more_looks
            people = finer if finer.expected >= least_gain * people.expected else people
        parts.append(people)
    return People.joined(parts), looks
