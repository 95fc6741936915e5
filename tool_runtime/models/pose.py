"""People's joints, given their boxes: Ultralytics YOLO pose or BlazePose."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tool_runtime.models.base import Model, Picture, Resident
from tool_runtime.models.sources import Pin

SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES = [5, 6], [7, 8], [9, 10], [11, 12], [13, 14]
COCO_SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89]) / 1000
"""How far each point strays between COCO's labellers, as a share of the person's size."""


@dataclass(frozen=True)
class Pose:
    keypoints: NDArray[np.float32]
    """The 17 COCO points as x, y and score, in pixels of the picture."""
    score: float
    """How sure the model is that this is the person in the box."""
    mask: NDArray[np.bool_] | None = None
    """The person's silhouette, over a little more than their box. Only BlazePose gives one."""
    mask_corner_xy_px: tuple[int, int] = (0, 0)
    """Where the mask's top left corner lies in the picture."""


class PoseEstimator(Model):
    @abstractmethod
    def poses(self, picture: Picture, boxes_xyxy_px: ArrayLike, careful: bool = False) -> list[Pose]:
        """One pose for each box. Where nobody is seen in it, its score is near 0.

        `careful` may take several times as long, for better joints on people who are turned away or partly hidden.
        """

    def warm_up(self) -> None:
        self.poses(np.zeros((64, 64, 3), np.uint8), [(0, 0, 32, 64)])


def _estimator(pin: Pin) -> PoseEstimator:
    from tool_runtime.models.blazepose import BlazePose
    from tool_runtime.models.yolo_pose import YoloPose

    return BlazePose(pin) if pin.name.endswith(".tflite") else YoloPose(pin)


pose_estimator = Resident("pose", _estimator)
silhouette_cutter = Resident("silhouettes", _estimator)
"""A pose estimator whose poses always have a mask."""
