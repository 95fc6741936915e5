"""Ultralytics YOLO pose, run on a square round each person so that small people are seen large."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tool_runtime.models.base import Picture
from tool_runtime.models.detections import iou
from tool_runtime.models.pose import Pose, PoseEstimator
from tool_runtime.models.runtime import Graph
from tool_runtime.models.sources import Pin

INPUT_PX = 320
MARGIN = 1.4
PADDING = (114, 114, 114)


class YoloPose(PoseEstimator):
    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self._network = self.network(Graph("yolo_pose:poses"))

    def poses(self, picture: Picture, boxes_xyxy_px: ArrayLike, careful: bool = False) -> list[Pose]:
        boxes = np.array(boxes_xyxy_px, np.float32).reshape(-1, 4)
        scales = INPUT_PX / (MARGIN * (boxes[:, 2:] - boxes[:, :2]).max(axis=1, initial=1))
        shifts = INPUT_PX / 2 - scales[:, None] * (boxes[:, :2] + boxes[:, 2:]) / 2
        views = [
            (cv2.warpAffine(picture, np.c_[scale * np.eye(2), shift], (INPUT_PX, INPUT_PX), borderValue=PADDING),)
            for scale, shift in zip(scales, shifts, strict=True)
        ]
        poses = []
        for box, scale, shift, outputs in zip(boxes, scales, shifts, self._network().run(views), strict=True):
            found, scores, points = outputs
            fits = scores * iou((box * scale + np.tile(shift, 2))[None], found)[0]
            keypoints = points[fits.argmax()].reshape(-1, 3).astype(np.float32)
            keypoints[:, :2] = (keypoints[:, :2] - shift) / scale
            poses.append(Pose(keypoints, float(fits.max())))
        return poses
