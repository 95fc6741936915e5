"""Boxes that may be people, each with the chance that it is one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tool_runtime.models.detections import Detections
from tool_runtime.models.detector import MIN_SCORE, detector
from tool_runtime.vision.crops import share_inside
from tool_runtime.vision.detections import PERSON
from tool_runtime.vision.regions import WHOLE, Region

SAME_PERSON_IOU = 0.5
DETR_CERTAIN, YOLO_CERTAIN = 0.9, 0.5
"""The score at which a box counts as one whole person."""
SURE_CHANCE = 0.75
WHOLE_BODY_CHANCE = 0.94
PART_INSIDE = 0.8


@dataclass(frozen=True, eq=False)
class People:
    boxes_xyxy_norm: NDArray[np.float32]
    chances: NDArray[np.float32]

    @classmethod
    def among(cls, found: Detections, view_wh: Sequence[int], view: Region = WHOLE) -> "People":
        """Best first, from the detections in one part of a picture, which was `view_wh` pixels large."""
        found = found.labelled(PERSON).without_duplicates(SAME_PERSON_IOU)
        boxes = found.boxes_xyxy_px * np.tile(np.subtract(view[2:], view[:2]) / view_wh, 2) + np.tile(view[:2], 2)
        certain = YOLO_CERTAIN if detector().pin.is_one_file else DETR_CERTAIN
        chances = np.interp(found.scores, (MIN_SCORE, certain), (0, 1))
        return cls(boxes.astype(np.float32), chances.astype(np.float32))

    @classmethod
    def joined(cls, parts: Sequence["People"]) -> "People":
        return cls(np.vstack([part.boxes_xyxy_norm for part in parts]), np.hstack([part.chances for part in parts]))

    def select(self, which: NDArray[np.bool_] | NDArray[np.intp]) -> "People":
        return People(self.boxes_xyxy_norm[which], self.chances[which])

    def shorter_than(self, height_norm: float) -> "People":
        return self.select(self.boxes_xyxy_norm[:, 3] - self.boxes_xyxy_norm[:, 1] < height_norm)

    def without_parts(self) -> "People":
        """Less the arms, legs and bags: each box that lies mostly inside a likelier and nearly certain one."""
        boxes, keep = self.boxes_xyxy_norm, np.ones(len(self.chances), bool)
        for body in np.flatnonzero(self.chances >= WHOLE_BODY_CHANCE):
            keep[body + 1 :] &= share_inside(boxes[body + 1 :], boxes[body]) <= PART_INSIDE
        return self.select(keep)

    def likeliest(self, count: int) -> "People":
        return self.select(np.argsort(-self.chances, kind="stable")[:count])

    @property
    def expected(self) -> float:
        return float(self.chances.sum())

    @property
    def sure(self) -> int:
        return int((self.chances >= SURE_CHANCE).sum())
