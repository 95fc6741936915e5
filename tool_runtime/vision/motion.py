"""How things move over a second or two, from dense optical flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import fitted_wh
from tool_runtime.vision.crops import Edges

FLOW_SIDE_PX = 256
CELL_PX = 4
LEAST_FLOW_SIDE_PX = 16
NEAR_PEAK = 0.4


@dataclass(frozen=True, eq=False)
class Commotion:
    """The place where movement changes most from one frame to the next. Walking and driving change little."""

    box: Edges
    jolt: float
    """How much speed changes there between frames, in picture widths a second."""


def velocities(frames: Sequence[Frame]) -> NDArray[np.float32]:
    """Step, row, column, then across and down, in lengths of the picture's longer side a second.

    The camera's own panning and shaking is taken out.
    """
    width, height = (max(side, LEAST_FLOW_SIDE_PX) for side in fitted_wh(*frames[0].full_wh, FLOW_SIDE_PX))
    greys = [
        cv2.resize(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY), (width, height), interpolation=cv2.INTER_AREA)
        for frame in frames
    ]
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    estimator.setFinestScale(1)
    cells_wh = (width // CELL_PX, height // CELL_PX)
    flows = np.stack(
        [
            cv2.resize(estimator.calc(before, after, None), cells_wh, interpolation=cv2.INTER_AREA)  # type: ignore[call-overload]
            for before, after in pairwise(greys)
        ]
    )
    flows = flows / (max(width, height) * np.diff([frame.at_s for frame in frames])[:, None, None, None])
    return np.asarray(flows - np.median(flows, axis=(1, 2), keepdims=True), np.float32)


def commotion_in(frames: Sequence[Frame], within: Edges | None = None) -> Commotion:
    """Takes three frames or more. The jolt is a median over time, so that a cut or a flash does not count."""
    changes = np.linalg.norm(np.diff(velocities(frames), axis=0), axis=-1)
    cell_wh = np.tile(np.divide(frames[0].full_wh, changes.shape[:0:-1]), 2)
    if within is not None:
        left, top, right, bottom = (within / cell_wh).astype(int)
        inside = np.zeros(changes.shape[1:], np.float32)
        inside[top : bottom + 1, left : right + 1] = 1
        changes *= inside
    energy = cv2.GaussianBlur(changes.mean(axis=0), (0, 0), 2)
    _, patches, bounds, _ = cv2.connectedComponentsWithStats((energy >= NEAR_PEAK * energy.max()).view(np.uint8))
    x, y, width, height, _ = bounds[patches.flat[energy.argmax()]]
    jolt = cv2.GaussianBlur(np.median(changes, axis=0), (0, 0), 1.5).max()
    return Commotion((np.array([x, y, x + width, y + height]) * cell_wh).astype(np.float32), float(jolt))
