"""Ways to see a doubtful moment better."""

from collections.abc import Sequence

import cv2
import numpy as np

from tool_runtime.anomaly.clips import View
from tool_runtime.footage import Footage
from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import Rgb, fitted_wh
from tool_runtime.vision.regions import WHOLE, Region, around, crop, pixels

VIEW_SIDE_PX = 896
MOTION_S = 0.2
MOTION_SIDE_PX = 160
NOISE_LEVELS = 10
LEAST_MOTION = 1.0
BLOB_SHARE = 0.3
ZOOM_GROWTH = 1.4
LEAST_ZOOM_SIDE = 0.3
LARGEST_ZOOM_SIDE = 0.6
DARK_LEVEL = 60
BRIGHTENED_LEVEL = 100


def busiest_region(rgb: Rgb, other: Rgb) -> Region | None:
    """The surroundings of the largest movement between two frames."""
    size_wh = fitted_wh(rgb.shape[1], rgb.shape[0], MOTION_SIDE_PX)
    now, then = (cv2.resize(frame, size_wh, interpolation=cv2.INTER_AREA) for frame in (rgb, other))
    change = (cv2.absdiff(now, then).max(axis=2).astype(np.float32) - NOISE_LEVELS).clip(0, 4 * NOISE_LEVELS)
    motion = cv2.GaussianBlur(change, (0, 0), 5)
    if motion.max() < LEAST_MOTION:
        return None
    _, labels, stats, _ = cv2.connectedComponentsWithStats((motion > BLOB_SHARE * motion.max()).astype(np.uint8))
    row, column = np.unravel_index(motion.argmax(), motion.shape)
    x, y, width, height = (stats[int(labels[row, column]), :4] / np.tile(size_wh, 2)).tolist()
    if ZOOM_GROWTH * max(width, height) > LARGEST_ZOOM_SIDE:
        x, y = float(column / size_wh[0]), float(row / size_wh[1])
        return around((x, y, x, y), 1.0, LARGEST_ZOOM_SIDE)
    return around((x, y, x + width, y + height), ZOOM_GROWTH, LEAST_ZOOM_SIDE)


def is_dark(rgb: Rgb) -> bool:
    return bool(rgb.mean() < DARK_LEVEL)


def brightened(rgb: Rgb) -> Rgb:
    """Lift the shadows with a gamma curve, which clips nothing."""
    gamma = np.log(BRIGHTENED_LEVEL / 255) / np.log(np.clip(rgb.mean(), 8, BRIGHTENED_LEVEL) / 255)
    curve: Rgb = (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    return curve[rgb]


def views_of(footage: Footage, times_s: Sequence[float]) -> list[View]:
    """Each moment zoomed to what moves in it, and brightened if it is dark."""
    last_s = footage.probe.duration_s - 2 * MOTION_S
    pairs = {at_s: footage.snap([max(0.0, at_s + (MOTION_S if at_s < last_s else -MOTION_S))])[0] for at_s in times_s}
    frames = {frame.at_s: frame for frame in footage.frames([*pairs, *pairs.values()], VIEW_SIDE_PX)}
    return [_view(frames[at_s], frames.get(other_s, frames[at_s])) for at_s, other_s in pairs.items() if at_s in frames]


def _view(frame: Frame, other: Frame) -> View:
    region = busiest_region(frame.rgb, other.rgb)
    rgb = crop(frame.rgb, region or WHOLE)
    aids = {"zoomed in on the movement": region is not None, "brightened": is_dark(rgb)}
    box = frame.box(pixels(region, frame.rgb)) if region else None
    return View(frame.at_s, brightened(rgb) if is_dark(rgb) else rgb, box, tuple(aid for aid in aids if aids[aid]))
