"""Google's BlazePose: one person's joints and outline, from a turned square round their box."""

import threading
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tool_runtime.models.base import Picture, resized
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.pose import COCO_SIGMAS, Pose, PoseEstimator
from tool_runtime.models.sources import Pin

Floats = NDArray[np.float32]

INPUT_PX = 256
COCO_POINTS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
OTHER_SIDE = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]
HIPS_POINT, CROWN_POINT = 33, 34
"""Two extra landmarks: the centre of the square that the network would have liked, and a point on its upper side."""
MARGIN = 1.25
BOX_PADDING = 0.04
"""What lies further outside the box than this share of its longer side is blanked, to hide neighbours."""
GOOD_FIT = 0.6
CAREFUL_PASSES = 2
HEATMAP_REACH = 3
HEATMAP_SCORE = 0.5


@dataclass(frozen=True)
class _Square:
    centre_xy: Floats
    side_px: float
    turn_rad: float = 0.0
    mirrored: bool = False

    def to_picture(self) -> Floats:
        """The affine map from the network's input to the picture."""
        cos, sin = np.cos(self.turn_rad), np.sin(self.turn_rad)
        linear = np.array([[cos, -sin], [sin, cos]]) * (-1 if self.mirrored else 1, 1) * self.side_px / INPUT_PX
        return np.column_stack([linear, self.centre_xy - linear.sum(axis=1) * INPUT_PX / 2]).astype(np.float32)


@dataclass(frozen=True)
class _Attempt:
    square: _Square
    landmarks: Floats
    """x, y and visibility."""
    mask_logits: Floats
    fit: float
    """Whether a person is there, and fills the box."""

    def keypoints(self) -> Floats:
        return self.landmarks[COCO_POINTS][OTHER_SIDE] if self.square.mirrored else self.landmarks[COCO_POINTS]

    def better_square(self) -> _Square:
        across, down = (self.landmarks[CROWN_POINT, :2] - self.landmarks[HIPS_POINT, :2]).tolist()
        side_px = max(2 * MARGIN * float(np.hypot(across, down)), 1.0)
        return _Square(self.landmarks[HIPS_POINT, :2], side_px, float(np.arctan2(across, -down)), self.square.mirrored)


class BlazePose(PoseEstimator):
    """It always runs on the CPU, since only OpenVINO reads its file."""

    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self._request = Lazy(self._compile)
        self._lock = threading.Lock()

    def poses(self, picture: Picture, boxes_xyxy_px: ArrayLike, careful: bool = False) -> list[Pose]:
        return [self._pose(picture, box, careful) for box in np.array(boxes_xyxy_px, np.float32).reshape(-1, 4)]

    def _pose(self, picture: Picture, box: Floats, careful: bool) -> Pose:
        longer_px = max(float((box[2:] - box[:2]).max()), 1.0)
        left, top = np.clip(box[:2] - BOX_PADDING * longer_px, 0, np.subtract(picture.shape[1::-1], 1)).astype(int)
        right, bottom = np.maximum(box[2:] + BOX_PADDING * longer_px, (left + 1, top + 1)).astype(int)
        cut = picture[top:bottom, left:right]
        scale = min(1.0, INPUT_PX / longer_px)  # warping alone would alias
        small = resized(cut, *(max(round(side * scale), 1) for side in cut.shape[1::-1]))
        inner = ((box - (left, top, left, top)) * scale).astype(np.float32)

        attempts: list[_Attempt] = []
        for square in _first_guesses(inner, both_ways=careful):
            attempt = self._attempt(small, square, inner)
            for _ in range(CAREFUL_PASSES if careful else 1):
                attempt = self._attempt(small, attempt.better_square(), inner)
                attempts.append(attempt)
            if not careful and attempt.fit >= GOOD_FIT and square.turn_rad <= 0:  # who lies may lie either way
                break
        best = max(attempts, key=lambda attempt: attempt.fit)
        keypoints = _consensus(attempts, inner)
        keypoints[:, :2] = keypoints[:, :2] / scale + (left, top)
        mask = cv2.warpAffine(best.mask_logits, best.square.to_picture() / scale, cut.shape[1::-1], borderValue=-10)
        return Pose(keypoints, best.fit, mask > 0, (int(left), int(top)))

    def _attempt(self, picture: Picture, square: _Square, box: Floats) -> _Attempt:
        from tool_runtime.models.on_openvino import infer

        to_picture = square.to_picture()
        view = cv2.warpAffine(picture, to_picture, (INPUT_PX, INPUT_PX), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        with self._lock:
            raw, presence, mask, heatmaps, _ = infer(self._request(), (view[None].astype(np.float32) / 255,))
        raw = raw.reshape(-1, 5)
        points = _sharpened(raw[:, :2], heatmaps[0]) @ to_picture[:, :2].T + to_picture[:, 2]
        landmarks = np.column_stack([points, _sigmoid(raw[:, 3])]).astype(np.float32)
        outline = cv2.warpAffine(mask[0, ..., 0], to_picture, picture.shape[1::-1], borderValue=-10) > 0
        return _Attempt(square, landmarks, mask[0, ..., 0], float(presence.item()) * _filling(outline, box))

    def _compile(self) -> Any:
        from tool_runtime.models.on_openvino import core

        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
        return core().compile_model(self.pin.path, "CPU", settings).create_infer_request()


def _first_guesses(box: Floats, both_ways: bool) -> list[_Square]:
    """A whole body standing; the upper half of one; then lying either way."""
    width, height = np.maximum(box[2:] - box[:2], 1).tolist()
    centre, side = (box[:2] + box[2:]) / 2, max(width, height) * MARGIN
    upright = [_Square(centre, side), _Square(np.array([centre[0], box[3]]), max(width, 2 * height) * MARGIN)]
    lying = [_Square(centre, side, turn_rad) for turn_rad in (np.pi / 2, -np.pi / 2)]
    squares = lying + upright if width > 1.5 * height else upright + lying * (width > 0.8 * height)
    return squares + [replace(square, mirrored=True) for square in squares if both_ways]


def _consensus(attempts: list[_Attempt], box: Floats) -> Floats:
    """Take the attempt that most others agree with, and average each of its points with those that lie near it."""
    points = np.stack([attempt.keypoints() for attempt in attempts])
    weights = np.array([attempt.fit for attempt in attempts]) ** 3 + 1e-9
    apart = ((points[:, None, :, :2] - points[None, :, :, :2]) ** 2).sum(axis=-1)
    agreement = np.exp(-apart / (4 * max((box[2:] - box[:2]).prod(), 1) * COCO_SIGMAS**2))
    shares = agreement[(agreement.mean(axis=2) @ weights).argmax()] * weights[:, None]
    return np.asarray((points * shares[..., None]).sum(axis=0) / shares.sum(axis=0)[:, None], np.float32)


def _sharpened(points: Floats, heatmaps: Floats) -> Floats:
    """Move each point to the centre of mass of its heat map nearby, where that is confident."""
    cell_px, sharpened = INPUT_PX / len(heatmaps), points.copy()
    for index, (column, row) in enumerate((points / cell_px).astype(int).tolist()):
        if not (0 <= column < len(heatmaps) and 0 <= row < len(heatmaps)):
            continue
        top, left = max(row - HEATMAP_REACH, 0), max(column - HEATMAP_REACH, 0)
        heat = _sigmoid(heatmaps[top : row + HEATMAP_REACH + 1, left : column + HEATMAP_REACH + 1, index])
        if heat.max() >= HEATMAP_SCORE:
            rows, columns = np.indices(heat.shape)
            sharpened[index] = np.array(
                [left + np.average(columns, weights=heat), top + np.average(rows, weights=heat)]
            )
            sharpened[index] *= cell_px
    return sharpened


def _filling(outline: NDArray[np.bool_], box: Floats) -> float:
    """Intersection over union of the outline's bounds and the box."""
    x, y, width, height = cv2.boundingRect(outline.view(np.uint8))
    shared = np.clip(np.minimum(box[2:], (x + width, y + height)) - np.maximum(box[:2], (x, y)), 0, None).prod()
    return float(shared / max(width * height + (box[2:] - box[:2]).prod() - shared, 1))


def _sigmoid(logits: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)
