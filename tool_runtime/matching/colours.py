"""A subject's colours in horizontal stripes, as little changed by the light as can be."""

import cv2
import numpy as np

from tool_runtime.matching.vectors import Floats, stripes
from tool_runtime.models.base import Picture

WIDTH_PX, HEIGHT_PX = 32, 64
MID_GREY = 0.42
NOISE_FLOOR = 0.06
"""Added before taking logarithms, so that the hue of near-black counts for little."""
BINS = (6, 9, 9)
"""Brightness, red against green, and yellow against blue."""
BIN_SPREAD = 0.6
COLOURLESS_LEVELS = 2.0


def histograms(crop: Picture, mask: Floats, count: int, exposure: float) -> Floats:
    """A unit vector for each stripe. `exposure`, from 0 to 1, is how far to even out the crop's brightness."""
    rgb, weights = _small(crop, mask)
    rgb = (rgb * (MID_GREY / (rgb.mean() + 0.01)) ** exposure).clip(0, 1)
    red_green, yellow_blue = _opponents(np.log(rgb + NOISE_FLOOR))
    axes = (rgb.mean(axis=2) ** 0.7, 0.5 + 0.5 * np.tanh(red_green / 0.35), 0.5 + 0.5 * np.tanh(yellow_blue / 0.7))
    light, red, yellow = (_soft_bins(axis, bins) for axis, bins in zip(axes, BINS, strict=True))
    hues = (red[..., None] * yellow[..., None, :]).reshape(HEIGHT_PX, WIDTH_PX, -1)
    by_row = (light * weights[..., None]).transpose(0, 2, 1) @ hues
    counts = stripes(count, HEIGHT_PX) @ by_row.reshape(HEIGHT_PX, -1)
    return np.asarray(np.sqrt(counts / counts.sum(axis=1, keepdims=True)), np.float32)


def moments(crop: Picture, mask: Floats, count: int) -> Floats:
    """How shade, hue, edges and height vary together in each stripe: the matrix logarithm of their moments."""
    rgb, weights = _small(crop, mask)
    logs = np.log(grey_world(rgb) + NOISE_FLOOR)
    shade = logs.mean(axis=2)
    shade -= 0.8 * np.average(shade, weights=weights)
    red_green, yellow_blue = _opponents(logs)
    edges = np.sqrt(np.abs(np.gradient(shade)))
    heights = np.broadcast_to(np.linspace(-3, 3, HEIGHT_PX)[:, None], shade.shape)
    pixels = np.dstack([shade, 3 * red_green, 2 * yellow_blue, *edges, np.ones_like(shade), heights]).reshape(-1, 7)
    found = []
    for stripe in stripes(count, HEIGHT_PX):
        shares = (weights * stripe[:, None]).ravel()
        shares /= shares.sum()
        pixels[:, -1] -= pixels[:, -1] @ shares
        values, axes = np.linalg.eigh((pixels.T * shares) @ pixels)
        found.append((axes * np.log(values + 0.005)) @ axes.T)
    return np.array(found, np.float32).reshape(count, -1)


def grey_world(rgb: Floats) -> Floats:
    """Half of the colour cast taken out. Taking all of it would bleach a red coat."""
    means = rgb.mean(axis=(0, 1)) + 0.01
    return np.asarray(rgb * np.sqrt(means.mean() / means), np.float32)


def is_colourless(picture: Picture) -> bool:
    """As from an infrared or black-and-white camera, even a tinted one."""
    rgb = cv2.resize(picture, (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(np.float32)
    off_line = np.linalg.eigvalsh(np.cov(rgb.T))[:2].sum()
    return bool(off_line < COLOURLESS_LEVELS**2)


def _small(crop: Picture, mask: Floats) -> tuple[Floats, Floats]:
    rgb = cv2.resize(crop, (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(rgb / 255, np.float32), np.asarray(cv2.resize(mask, (WIDTH_PX, HEIGHT_PX)), np.float32)


def _opponents(logs: Floats) -> tuple[Floats, Floats]:
    red, green, blue = logs.transpose(2, 0, 1)
    return red - green, red + green - 2 * blue


def _soft_bins(values: Floats, bins: int) -> Floats:
    nearness = np.exp(-0.5 * ((values[..., None] * bins - 0.5 - np.arange(bins, dtype=np.float32)) / BIN_SPREAD) ** 2)
    return np.asarray(nearness / nearness.sum(axis=-1, keepdims=True), np.float32)
