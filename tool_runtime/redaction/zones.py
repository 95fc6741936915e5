"""Boxes that each hold for a stretch of time."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

Boxes = NDArray[np.float32]
"""Rows of x1, y1, x2, y2 in pixels of the upright picture."""
Zone = tuple[float, float, ArrayLike]

ROUNDING_S = 0.001


class Zones:
    def __init__(self, zones: Iterable[Zone]) -> None:
        listed = list(zones)
        self._spans = np.array([zone[:2] for zone in listed], float).reshape(-1, 2)
        self._boxes = as_boxes([zone[2] for zone in listed])

    def at(self, at_s: float) -> Boxes:
        holds: NDArray[np.bool_] = (self._spans[:, 0] - ROUNDING_S <= at_s) & (at_s <= self._spans[:, 1] + ROUNDING_S)
        return self._boxes[holds]


def as_boxes(boxes: Iterable[ArrayLike]) -> Boxes:
    return np.array(list(boxes), np.float32).reshape(-1, 4)


def grown(boxes: Boxes, share: float) -> Boxes:
    """By a share of the shorter side, on every side."""
    margins = share * (boxes[:, 2:] - boxes[:, :2]).min(axis=1, keepdims=True)
    return np.asarray(boxes + margins * (-1, -1, 1, 1), np.float32)


def path(start: tuple[float, ArrayLike], end: tuple[float, ArrayLike], step_s: float) -> Iterator[Zone]:
    """The ground that a box covers on its straight way from one moment and place to another."""
    count = max(1, round((end[0] - start[0]) / step_s)) + 1
    first, last = as_boxes([start[1], end[1]])
    stops = zip(np.linspace(start[0], end[0], count), np.linspace(first, last, count), strict=True)
    for (from_s, a), (to_s, b) in pairwise(stops):
        yield from_s, to_s, hull(a, b)


def hull(a: ArrayLike, b: ArrayLike) -> Boxes:
    both = as_boxes([a, b])
    return np.concatenate([both[:, :2].min(axis=0), both[:, 2:].max(axis=0)])
