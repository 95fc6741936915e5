"""The grounding model's best box at chosen moments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tool_runtime.cache import Arrays
from tool_runtime.footage import Footage
from tool_runtime.media.frames import Frame
from tool_runtime.models.grounding import grounder
from tool_runtime.results import Box
from tool_runtime.vision.detections import whole_pixels

FRAME_SIDE_PX = 1333


@dataclass(frozen=True)
class Spotted:
    at_s: float
    score: float
    label: str
    box: Box | None


def grounded(footage: Footage, times_s: Iterable[float], phrases: Sequence[str]) -> list[Spotted]:
    model = grounder()

    def find(frames: list[Frame]) -> Iterator[Arrays]:
        for frame in frames:
            found = model.find(frame.rgb, phrases)
            boxes = np.array([frame.box(box) for box in found.boxes_xyxy_px])
            yield {"boxes": boxes, "scores": found.scores, "labels": np.array(found.labels, str)}

    return [
        Spotted(at_s, float(found["scores"][0]), str(found["labels"][0]), whole_pixels(found["boxes"][0]))
        if found["scores"].size
        else Spotted(at_s, 0.0, phrases[0], None)
        for at_s, found in footage.per_frame(("grounded", model.id, *phrases), times_s, FRAME_SIDE_PX, find).items()
    ]
