"""Notice a picture that is frozen, black or covered."""

import cv2
import numpy as np

from tool_runtime.index import change
from tool_runtime.live.reports import Fault
from tool_runtime.media.upright import Rgb

FROZEN_AFTER_S = 20.0
FROZEN_UNDER_A_CLOCK_AFTER_S = 300.0
"""A recorder may go on stamping the time on a picture that has stopped. So may a very clean, very still camera."""
BLIND_AFTER_S = 10.0
NOISE_LEVELS = 0.15
"""The mean difference that a sensor's noise leaves even in a still scene."""
STIR_LEVELS = 24


class _Stillness:
    def __init__(self) -> None:
        self._reference: Rgb = np.empty(0, np.uint8)
        self._since_s = 0.0

    def seconds(self, at_s: float, rgb: Rgb) -> float:
        if rgb.shape == self._reference.shape:
            difference = cv2.absdiff(rgb, self._reference)
            if difference.mean() < NOISE_LEVELS and difference.max() < STIR_LEVELS:
                return at_s - self._since_s
        self._reference, self._since_s = rgb, at_s
        return 0.0


class PictureCheck:
    def __init__(self) -> None:
        self._whole, self._middle = _Stillness(), _Stillness()
        self._readable_s: float | None = None

    def faults(self, at_s: float, rgb: Rgb) -> dict[Fault, str]:
        why = change.why_unreadable(change.cells_of(rgb))
        if why is None or self._readable_s is None:
            self._readable_s = at_s
        margin = int(len(rgb) * change.CAPTION_BAND)
        whole_s, middle_s = self._whole.seconds(at_s, rgb), self._middle.seconds(at_s, rgb[margin : len(rgb) - margin])
        if why and at_s - self._readable_s >= BLIND_AFTER_S:
            return {"blind": why}
        if whole_s >= FROZEN_AFTER_S:
            return {"frozen": "it keeps sending the same picture"}
        if middle_s >= FROZEN_UNDER_A_CLOCK_AFTER_S:
            return {"frozen": "nothing in the picture changes but its caption"}
        return {}
