"""People, vehicles and everyday objects: YOLO or DETR."""

from collections.abc import Sequence

import numpy as np

from tool_runtime.cores import side_by_side
from tool_runtime.models.base import Model, Picture, Resident, resized
from tool_runtime.models.detections import Detections
from tool_runtime.models.runtime import Arrays, Graph
from tool_runtime.models.sources import Pin

LONG_SIDE_PX = 640
MIN_SCORE = 0.1
MAX_IOU = 0.7
YOLO_STRIDE_PX = 64
YOLO_PADDING = 114
NEVER_ANNOTATED = {"street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door", "blender"}
"""A model that lists all of these has COCO's original classes. It was shown none of them, and so never finds one."""


class Detector(Model):
    """Either network gives boxes in pixels of its input, with a score and a class for each."""

    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        is_yolo = pin.is_one_file
        self._network = self.network(Graph("yolo:objects" if is_yolo else "detr:objects", gpu_batch=32))
        self._stride_px = YOLO_STRIDE_PX if is_yolo else 1

    @property
    def labels(self) -> tuple[str, ...]:
        listed = self._network().labels
        unlearnt = NEVER_ANNOTATED if NEVER_ANNOTATED.issubset(listed) else ()
        return tuple(label for label in listed if label and label not in unlearnt)

    def detect(self, pictures: Sequence[Picture], long_side_px: int = LONG_SIDE_PX) -> list[Detections]:
        """Each picture's objects, down to a low score. A larger `long_side_px` finds smaller ones, and costs more."""
        if len(pictures) == 0:
            return []
        scaled = side_by_side(lambda picture: _scaled(picture, long_side_px), pictures)
        outputs = self._network().run([(self._padded(picture),) for picture in scaled])
        return [self._read(*each) for each in zip(outputs, scaled, pictures, strict=True)]

    def warm_up(self) -> None:
        self.detect([np.zeros((360, 640, 3), np.uint8)])

    def _padded(self, picture: Picture) -> Picture:
        below, right = (-side % self._stride_px for side in picture.shape[:2])
        return np.pad(picture, ((0, below), (0, right), (0, 0)), constant_values=YOLO_PADDING)

    def _read(self, outputs: Arrays, scaled: Picture, picture: Picture) -> Detections:
        boxes, scores, classes = outputs
        size, scaled_size = (np.tile(each.shape[1::-1], 2) for each in (picture, scaled))
        boxes = (boxes * size / scaled_size).clip(0, size).astype(np.float32)
        keep = (scores >= MIN_SCORE) & (boxes[:, :2] < boxes[:, 2:]).all(axis=1)
        names = self._network().labels
        found = Detections(boxes[keep], scores[keep].clip(max=1), tuple(names[int(index)] for index in classes[keep]))
        return found.labelled(*self.labels).without_duplicates(MAX_IOU)


def _scaled(picture: Picture, long_side_px: int) -> Picture:
    scale = long_side_px / max(1, *picture.shape[:2])
    height_px, width_px = (max(32, round(side * scale)) for side in picture.shape[:2])
    return resized(picture, width_px, height_px)


detector = Resident("detector", Detector)
