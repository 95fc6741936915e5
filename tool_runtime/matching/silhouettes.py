"""Silhouettes brought to one size and place, and folders of them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.errors import MediaError
from tool_runtime.matching.vectors import Floats
from tool_runtime.media.source import Media, files_in
from tool_runtime.media.stills import is_picture, read_picture

WIDTH_PX, HEIGHT_PX = 48, 64
LEAST_HEIGHT_PX = 16
LEAST_PIECE = 0.04
"""A piece smaller than this share of the largest is noise."""
PIECE_REACH = 0.1
"""So is one further to the side of the largest than this share of its height."""
MOST_GREY = 0.25
"""In a silhouette frame, at most this share of the pixels is neither background nor figure."""
MOST_FRAMES = 1500


def aligned(mask: NDArray[np.bool_]) -> Floats:
    """Scaled to full height, with the upper body's centre in the middle. All zero where there is no figure."""
    figure = _figure(mask)
    height, width = figure.shape
    if height < LEAST_HEIGHT_PX:
        return np.zeros((HEIGHT_PX, WIDTH_PX), np.float32)
    centre_px = np.average(np.arange(width), weights=figure[: height // 2].sum(axis=0))
    scale = 2 * HEIGHT_PX / height
    onto = np.array([[scale, 0, WIDTH_PX - 0.5 - centre_px * scale], [0, scale, scale / 2 - 0.5]])
    doubled = cv2.warpAffine(figure, onto, (2 * WIDTH_PX, 2 * HEIGHT_PX))
    return np.asarray(cv2.resize(doubled, (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_AREA), np.float32)


def read_folder(folder: Media) -> Floats:
    files = (Media(f"{folder.name}/{path.name}", path, folder.sha256) for path in files_in(folder.path))
    frames = [file for file in files if is_picture(file)]
    if not frames:
        raise MediaError(folder.name, "this folder holds no silhouette frames")
    if len(frames) > MOST_FRAMES:
        raise MediaError(folder.name, f"a folder is one walk, of at most {MOST_FRAMES} frames, so split this one")
    return np.array([aligned(_mask_in(frame)) for frame in frames])


def _mask_in(frame: Media) -> NDArray[np.bool_]:
    """White on black or black on white: the background is whatever fills the corners."""
    grey = np.asarray(read_picture(frame).convert("L"))
    top = float(grey.max())
    if np.count_nonzero((grey > 0.15 * top) & (grey < 0.85 * top)) > MOST_GREY * grey.size:
        raise MediaError(frame.name, "this is a photograph, not a black-and-white silhouette; give the video instead")
    light = grey > top / 2
    return ~light if light[[0, 0, -1, -1], [0, -1, 0, -1]].sum() > 2 else light


def _figure(mask: NDArray[np.bool_]) -> Floats:
    """The largest piece and those above and below it, cropped. A belt or a collar often cuts a silhouette in two."""
    if not mask.any():
        return np.zeros((0, 0), np.float32)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(_cropped(mask).astype(np.uint8))
    lefts, _, widths, heights, areas = stats[1:].T
    main = areas.argmax()
    reach = PIECE_REACH * heights[main]
    near = (lefts < lefts[main] + widths[main] + reach) & (lefts + widths > lefts[main] - reach)
    kept = np.append(False, near & (areas >= LEAST_PIECE * areas[main]))
    return _cropped(kept[pieces.astype(np.intp)]).astype(np.float32)


def _cropped(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return mask[y : y + height, x : x + width]
