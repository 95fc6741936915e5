"""Squares cut round things, so that the embedder sees them large and undistorted."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import Rgb

Edges = NDArray[np.float32]
"""x1, y1, x2, y2 in pixels of the upright picture."""

LEAST_SIDE_PX = 32


def square_at(centre_xy: ArrayLike, side_px: float, full_wh: tuple[int, int]) -> Edges:
    """Moved to lie inside the picture, and cut short where that is too small."""
    size_wh = np.minimum(max(side_px, LEAST_SIDE_PX), full_wh)
    corner = np.clip(np.asarray(centre_xy) - size_wh / 2, 0, full_wh - size_wh)
    return np.concatenate([corner, corner + size_wh]).astype(np.float32)


def square_around(box: Edges, grow: float, full_wh: tuple[int, int]) -> Edges:
    return square_at((box[:2] + box[2:]) / 2, grow * float((box[2:] - box[:2]).max()), full_wh)


def cut(frame: Frame, box: Edges) -> Rgb:
    height, width = frame.rgb.shape[:2]
    x1, y1, x2, y2 = (box * scale_of(frame)).round().astype(int).tolist()
    x1, y1 = min(x1, width - 1), min(y1, height - 1)
    return frame.rgb[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)]


def scale_of(frame: Frame) -> float:
    """Pixels of `frame.rgb` for each pixel of the upright picture."""
    return int(max(frame.rgb.shape[:2])) / max(frame.full_wh)


def share_inside(boxes: Edges, outer: Edges) -> NDArray[np.float32]:
    """How much of each box lies within `outer`."""
    sides = np.minimum(boxes[:, 2:], outer[2:]) - np.maximum(boxes[:, :2], outer[:2])
    return np.asarray(sides.clip(min=0).prod(axis=1) / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.float32)
