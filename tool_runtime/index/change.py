"""Tell real change from sensor noise, drifting light and the burnt-in clock, on small copies of frames."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.media.upright import Rgb, fitted_wh

Cells = NDArray[np.int16]
Mask = NDArray[np.bool_]

CELLS_ACROSS = 112
CHANGE_LEVELS = 12
MOST_CHANGE_LEVELS = 24
NOISE_FACTOR = 6
LIGHT_LEVELS = 10
"""The whole picture may brighten or dim this much unnoticed."""
FEWEST_CELLS = 3
CAPTION_BAND = 0.14
CAPTION_HEIGHT = 0.07
DARK_LEVEL = 22
BLANK_LEVELS = 5


def cells_of(rgb: Rgb) -> Cells:
    """Each cell averages many pixels, which removes most noise."""
    size_wh = fitted_wh(rgb.shape[1], rgb.shape[0], CELLS_ACROSS)
    return cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA).astype(np.int16)


def changed(before: Cells, after: Cells) -> Mask:
    difference = after - before
    drift = np.median(difference[::3, ::3], axis=(0, 1)).clip(-LIGHT_LEVELS, LIGHT_LEVELS)
    difference -= drift.astype(np.int16)
    red, green, blue = np.abs(difference).transpose(2, 0, 1)
    size = np.maximum(np.maximum(red, green), blue)
    threshold = np.clip(NOISE_FACTOR * np.median(size[::3, ::3]), CHANGE_LEVELS, MOST_CHANGE_LEVELS)
    mask: Mask = size > threshold
    if not mask.any():
        return mask

    count, numbered, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    labels = numbered.astype(np.intp)
    top, height = stats[:, cv2.CC_STAT_TOP] / len(mask), stats[:, cv2.CC_STAT_HEIGHT] / len(mask)
    at_edge = (top + height <= CAPTION_BAND) | (top >= 1 - CAPTION_BAND)
    tinted = np.bincount(labels[np.abs(difference[..., 0] - difference[..., 2]) > 2 * CHANGE_LEVELS], minlength=count)
    caption = at_edge & (height <= CAPTION_HEIGHT) & (tinted == 0)  # a line of black or white text
    real: Mask = ~caption & (stats[:, cv2.CC_STAT_AREA] >= FEWEST_CELLS)
    mask &= real[labels]
    return mask


def glowing(cells: Cells) -> Mask:
    red, green, blue = cells.transpose(2, 0, 1)
    mask: Mask = (red > 200) & (green > 80) & (red >= green) & (red - blue > 80)
    return mask


def box_xyxy_norm(mask: Mask) -> tuple[float, float, float, float]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows, columns = mask.shape
    return x / columns, y / rows, (x + width) / columns, (y + height) / rows


def why_unreadable(cells: Cells) -> str | None:
    """Captions are left out: a dead camera still shows its clock."""
    margin = int(len(cells) * CAPTION_BAND)
    low, high = np.percentile(cells[margin : len(cells) - margin : 2, ::2], [3, 97], axis=(0, 1))
    if high.max() < DARK_LEVEL:
        return "the picture is black or too dark to judge"
    if (high - low).max() < BLANK_LEVELS:
        return "the picture is blank, as from a covered or dead camera"
    return None
