"""Put a box on flames, by colour and flicker, or on smoke, by which strips of the picture show it."""

import cv2
import numpy as np

from tool_runtime.fire.signs import Signs
from tool_runtime.fire.sweep import ZOOM_SIDE_PX, Look
from tool_runtime.footage import Footage
from tool_runtime.media.upright import Rgb, fitted_wh
from tool_runtime.results import Box
from tool_runtime.vision.regions import Region, around, crop, inside, pixels

HEAT_SIDE_PX = 224
FLICKER_S = 0.2
FULL_FLICKER_LEVELS = 30
STEADY_WEIGHT = 0.15
"""What a flame-coloured pixel counts for when it does not flicker."""
LEAST_HEAT = 0.04
BLOB_SHARE = 0.3
"""A blob is where the heat exceeds this share of its peak."""
MOST_BLOBS = 3
RIVAL_SHARE = 0.15
BLOB_SLACK = 2.0
STRIP_STARTS = (0.0, 0.25, 0.5)
STRIP_SLACK = 1.0
"""Strips within this many logits of the best belong to the box."""


def box_of(footage: Footage, look: Look) -> Box | None:
    other_s = look.at_s + (FLICKER_S if look.at_s + FLICKER_S < footage.probe.duration_s else -FLICKER_S)
    frames = list(footage.frames([look.at_s, max(0.0, other_s)], ZOOM_SIDE_PX))
    if not frames:
        return None
    frames.sort(key=lambda frame: abs(frame.at_s - look.at_s))
    views = [crop(frame.rgb, look.region) for frame in frames]
    blobs = _hot_blobs(views[0], views[-1]) if look.flaming else []
    region = _most_like_fire(views[0], blobs) if blobs else _by_strips(views[0])
    return frames[0].box(pixels(inside(look.region, region), frames[0].rgb))


def _hot_blobs(view: Rgb, other: Rgb) -> list[Region]:
    """The largest patches that are bright, warm in colour and changing."""
    size_wh = fitted_wh(view.shape[1], view.shape[0], HEAT_SIDE_PX)
    now, later = (cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA).astype(np.float32) for rgb in (view, other))
    red, green, blue = now.transpose(2, 0, 1)
    colour = ((red - 170) / 70).clip(0, 1) * ((red - blue) / 100).clip(0, 1) * (green / 120).clip(0, 1) * (red >= green)
    flicker = (np.abs(now - later).max(axis=2) / FULL_FLICKER_LEVELS).clip(STEADY_WEIGHT, 1)
    heat = cv2.GaussianBlur((colour if other is view else colour * flicker).astype(np.float32), (0, 0), 3)
    if heat.max() < LEAST_HEAT:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats((heat > BLOB_SHARE * heat.max()).astype(np.uint8))
    weights = np.bincount(np.asarray(labels, np.intp).ravel(), heat.ravel())[1:]
    chosen = [blob for blob in np.argsort(-weights)[:MOST_BLOBS] if weights[blob] >= RIVAL_SHARE * weights.max()]
    boxes = (stats[1:][chosen, :4] / np.tile(size_wh, 2)).tolist()
    return [(x, y, x + width, y + height) for x, y, width, height in boxes]


def _most_like_fire(view: Rgb, blobs: list[Region]) -> Region:
    """Round all the blobs but those that are clearly less like fire than another: a lamp, or an orange jacket."""
    if len(blobs) == 1:
        return blobs[0]
    margins = Signs.in_pictures([crop(view, around(blob, 1.5, 0.2)) for blob in blobs]).fire
    x1, y1, x2, y2 = np.array(blobs)[margins >= margins.max() - BLOB_SLACK].T.tolist()
    return min(x1), min(y1), max(x2), max(y2)


def _by_strips(view: Rgb) -> Region:
    strips = [(x, 0.0, x + 0.5, 1.0) for x in STRIP_STARTS] + [(0.0, y, 1.0, y + 0.5) for y in STRIP_STARTS]
    margins = Signs.in_pictures([crop(view, strip) for strip in strips]).margins.reshape(2, -1)
    lefts, tops = (np.array(STRIP_STARTS)[row >= row.max() - STRIP_SLACK] for row in margins)
    return float(lefts[0]), float(tops[0]), float(lefts[-1] + 0.5), float(tops[-1] + 0.5)
