"""What every detector returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Detections:
    """The objects in one picture. Detectors give them best first."""

    boxes_xyxy_px: NDArray[np.float32]
    scores: NDArray[np.float32]
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        boxes, count = self.boxes_xyxy_px, len(self.labels)
        if boxes.shape != (count, 4) or self.scores.shape != (count,):
            raise ValueError(f"{count} labels do not fit boxes {boxes.shape} and scores {self.scores.shape}")
        if not (np.isfinite(boxes).all() and (boxes[:, :2] < boxes[:, 2:]).all()):
            raise ValueError("A box must be finite, with x1 < x2 and y1 < y2")
        if not ((self.scores >= 0) & (self.scores <= 1)).all():
            raise ValueError("A score must lie between 0 and 1")

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, which: NDArray[Any]) -> "Detections":
        """By mask or by indices."""
        indices = np.arange(len(self))[which]
        return Detections(self.boxes_xyxy_px[indices], self.scores[indices], tuple(self.labels[i] for i in indices))

    def labelled(self, *labels: str) -> "Detections":
        return self.select(np.array([label in labels for label in self.labels], bool))

    def above(self, score: float) -> "Detections":
        """Those that score at least this."""
        return self.select(self.scores >= score)

    def without_duplicates(self, max_iou: float) -> "Detections":
        """Best first, less each box that overlaps a better one of its label by more than `max_iou`."""
        labels = np.array(self.labels)
        waiting = np.argsort(-self.scores, kind="stable")
        kept = []
        while waiting.size:
            best, waiting = waiting[0], waiting[1:]
            kept.append(best)
            overlaps = iou(self.boxes_xyxy_px[[best]], self.boxes_xyxy_px[waiting])[0]
            waiting = waiting[(overlaps <= max_iou) | (labels[waiting] != labels[best])]
        return self.select(np.array(kept, int))


def iou(a_xyxy: NDArray[np.float32], b_xyxy: NDArray[np.float32]) -> NDArray[np.float32]:
    """Intersection over union, with a row for each of `a` and a column for each of `b`."""
    sides = np.minimum(a_xyxy[:, None, 2:], b_xyxy[:, 2:]) - np.maximum(a_xyxy[:, None, :2], b_xyxy[:, :2])
    shared = sides.clip(min=0).prod(axis=2)
    a_area, b_area = ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) for boxes in (a_xyxy, b_xyxy))
    ratios: NDArray[np.float32] = shared / (a_area[:, None] + b_area - shared)
    return ratios
