"""Classical clean-up. Every pixel that comes out is a fixed function of recorded pixels; nothing is invented."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np

from tool_runtime.media.upright import Rgb
from tool_runtime.results import Enhancement

BRIGHTENED_LEVEL = 110
LEAST_GAMMA = 0.3
CONTRAST_LIMIT = 1.5
DENOISE_LEVELS = (3.0, 15.0)
UPSCALED_SIDE_PX = 960
MOST_UPSCALE = 8
SHARPEN_AMOUNT = 0.8
SHARPEN_SIGMA_PX = 2.0
NOISE_KERNEL = np.array([[1, -2, 1], [-2, 4, -2], [1, -2, 1]], np.float32) / 6
"""Cancels flat areas and slopes, and leaves the deviation of white noise as it is."""
MEDIAN_TO_DEVIATION = 1.4826


def enhanced(rgb: Rgb, enhancements: Iterable[Enhancement]) -> Rgb:
    for name in enhancements:
        rgb = _STEPS[name](np.ascontiguousarray(rgb))
    return rgb


def noise_level(rgb: Rgb) -> float:
    """The deviation of the grain, in grey levels."""
    grain = cv2.filter2D(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.CV_32F, NOISE_KERNEL)
    return MEDIAN_TO_DEVIATION * float(np.median(np.abs(grain)))


def _denoised(rgb: Rgb) -> Rgb:
    levels = float(np.clip(noise_level(rgb), *DENOISE_LEVELS))
    return np.asarray(cv2.bilateralFilter(rgb, 7, 10 * levels, 3), np.uint8)


def _brightened(rgb: Rgb) -> Rgb:
    """A gamma curve lifts the shadows and clips nothing. Local contrast then brings out what lay in them."""
    mean = float(np.clip(rgb.mean(), 1, BRIGHTENED_LEVEL))
    gamma = max(LEAST_GAMMA, np.log(BRIGHTENED_LEVEL / 255) / np.log(mean / 255))
    curve = (255 * np.linspace(0, 1, 256) ** gamma).round().astype(np.uint8)
    lab = cv2.cvtColor(curve[rgb], cv2.COLOR_RGB2LAB)
    lab[..., 0] = cv2.createCLAHE(CONTRAST_LIMIT, (4, 4)).apply(np.ascontiguousarray(lab[..., 0]))
    return np.asarray(cv2.cvtColor(lab, cv2.COLOR_LAB2RGB), np.uint8)


def _upscaled(rgb: Rgb) -> Rgb:
    factor = float(np.clip(UPSCALED_SIDE_PX / max(rgb.shape[:2]), 1, MOST_UPSCALE))
    return np.asarray(cv2.resize(rgb, None, fx=factor, fy=factor, interpolation=cv2.INTER_LANCZOS4), np.uint8)


def _sharpened(rgb: Rgb) -> Rgb:
    blurred = cv2.GaussianBlur(rgb, (0, 0), SHARPEN_SIGMA_PX)
    return np.asarray(cv2.addWeighted(rgb, 1 + SHARPEN_AMOUNT, blurred, -SHARPEN_AMOUNT, 0), np.uint8)


_STEPS: dict[Enhancement, Callable[[Rgb], Rgb]] = {
    "denoise": _denoised,
    "brighten": _brightened,
    "upscale": _upscaled,
    "sharpen": _sharpened,
}
