"""High dynamic range (HLG and PQ, as in ITU-R BT.2100) to ordinary 8-bit colour.

ffmpeg's scaler can do this too, but takes seconds to set itself up for each stream.
"""

from functools import cache

import cv2
import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

HIGH_RANGE = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
WHITE_NITS = 120
KNEE = 0.6
"""Light above this share of white is eased in, so that flames keep their shape."""
LEVELS = 2**16
BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])


def to_standard_range(rgb48: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    light = cv2.transform(_light_table(transfer)[rgb48], BT2020_TO_BT709)
    return _display_table()[light.astype(np.uint16, copy=False)]


@cache
def _light_table(transfer: int) -> NDArray[np.uint16]:
    """From signal to linear light, with white at full scale."""
    signal = np.linspace(0, 1, LEVELS)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    light = nits / WHITE_NITS
    over = np.maximum(light - KNEE, 0)
    eased = np.minimum(light, KNEE) + (1 - KNEE) * over / (over + 1 - KNEE)
    table: NDArray[np.uint16] = np.round(eased * (LEVELS - 1)).astype(np.uint16)
    return table


@cache
def _display_table() -> NDArray[np.uint8]:
    return np.round(255 * np.linspace(0, 1, LEVELS) ** (1 / 2.4)).astype(np.uint8)
