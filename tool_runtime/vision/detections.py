"""The detector's boxes at chosen moments. Tools that ask for the same moments share its passes."""

from collections.abc import Iterable, Iterator

import numpy as np

from tool_runtime.cache import Arrays
from tool_runtime.footage import Footage
from tool_runtime.media.frames import Frame
from tool_runtime.models.detections import Detections
from tool_runtime.models.detector import LONG_SIDE_PX, detector
from tool_runtime.results import Box

PERSON = "person"
VEHICLES = ("car", "truck", "bus", "motorcycle", "bicycle")


def detections(footage: Footage, times_s: Iterable[float], long_side_px: int = LONG_SIDE_PX) -> dict[float, Detections]:
    """By timestamp, in pixels of the upright picture, down to a low score. Damaged frames are left out."""
    model = detector()

    def detect(frames: list[Frame]) -> Iterator[Arrays]:
        for frame, found in zip(frames, model.detect([frame.rgb for frame in frames], long_side_px), strict=True):
            boxes = found.boxes_xyxy_px * np.tile(np.divide(frame.full_wh, frame.rgb.shape[1::-1]), 2)
            yield {"boxes": boxes.astype(np.float32), "scores": found.scores, "labels": np.array(found.labels, str)}

    return {
        at_s: Detections(arrays["boxes"], arrays["scores"], tuple(arrays["labels"].tolist()))
        for at_s, arrays in footage.per_frame(("detections", model.id), times_s, long_side_px, detect).items()
    }


def whole_pixels(box_xyxy_px: Iterable[float]) -> Box:
    x1, y1, x2, y2 = (round(float(edge)) for edge in box_xyxy_px)
    return x1, y1, x2, y2
