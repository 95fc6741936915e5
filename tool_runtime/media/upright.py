"""From a decoded frame to the picture as shown: upright, with square pixels, in ordinary colours."""

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from tool_runtime.media.survey import Header
from tool_runtime.media.tone import HIGH_RANGE, to_standard_range

Rgb = NDArray[np.uint8]


def fitted_wh(width: int, height: int, max_side_px: int | None) -> tuple[int, int]:
    scale = min(1.0, max_side_px / max(width, height)) if max_side_px else 1.0
    return max(1, round(width * scale)), max(1, round(height * scale))


class Painter:
    """Keeps the scaler's tables between frames. Every frame comes out at one size, even if the stream's changes."""

    def __init__(self, header: Header, size_wh: tuple[int, int]) -> None:
        self._turns = header.quarter_turns
        self._stored_wh = size_wh[::-1] if self._turns % 2 else size_wh
        self._fields, self._scaler = VideoReformatter(), VideoReformatter()

    def rgb(self, frame: VideoFrame) -> Rgb:
        width, height = self._stored_wh
        if frame.interlaced_frame and height > frame.height // 2 > 0:  # blend the fields, or motion shows as a comb
            frame = self._fields.reformat(frame, height=frame.height // 2, interpolation="AREA", threads=1)
        high_range = frame.color_trc in HIGH_RANGE
        layout = "rgb48le" if high_range else "rgb24"
        pixels = self._scaler.reformat(frame, width, height, layout, interpolation="AREA", threads=1).to_ndarray()
        if high_range:
            pixels = to_standard_range(pixels.astype(np.uint16, copy=False), frame.color_trc)
        return np.ascontiguousarray(np.rot90(pixels, self._turns), dtype=np.uint8)
