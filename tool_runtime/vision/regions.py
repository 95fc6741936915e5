"""Parts of a frame, given as fractions of its width and height."""

import numpy as np

from tool_runtime.media.upright import Rgb

Region = tuple[float, float, float, float]
"""x1, y1, x2, y2, each from 0 to 1."""

WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


def area(region: Region) -> float:
    return (region[2] - region[0]) * (region[3] - region[1])


def around(region: Region, grow: float, least_side: float) -> Region:
    """The region with some of its surroundings, in the frame's own proportions, moved to lie inside the frame."""
    x1, y1, x2, y2 = region
    side = min(1.0, max(least_side, grow * (x2 - x1), grow * (y2 - y1)))
    left, top = np.clip([(x1 + x2 - side) / 2, (y1 + y2 - side) / 2], 0, 1 - side).tolist()
    return left, top, left + side, top + side


def inside(outer: Region, region: Region) -> Region:
    """A region of a crop, as a region of the frame that the crop was cut from."""
    x1, y1, x2, y2 = np.tile(outer[:2], 2) + np.tile(np.subtract(outer[2:], outer[:2]), 2) * region
    return float(x1), float(y1), float(x2), float(y2)


def pixels(region: Region, rgb: Rgb) -> tuple[int, int, int, int]:
    """At least one pixel each way."""
    height, width = rgb.shape[:2]
    x1, y1 = min(int(region[0] * width), width - 1), min(int(region[1] * height), height - 1)
    return x1, y1, max(x1 + 1, round(region[2] * width)), max(y1 + 1, round(region[3] * height))


def crop(rgb: Rgb, region: Region) -> Rgb:
    x1, y1, x2, y2 = pixels(region, rgb)
    return rgb[y1:y2, x1:x2]
