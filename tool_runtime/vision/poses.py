"""The joints of people whom the detector has found."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tool_runtime.cache import load_arrays, save_arrays
from tool_runtime.footage import Footage
from tool_runtime.models.pose import pose_estimator
from tool_runtime.vision.crops import scale_of
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.people import CLOSE_UP_SIDE_PX, Person

COCO_POINTS = 17


def keypoints_of(footage: Footage, people: Sequence[Person], careful: bool = False) -> NDArray[np.float32]:
    """For each person, the COCO points as x, y and score, in pixels of the upright picture."""
    model = pose_estimator()
    paths = [footage.media.cache_entry("pose.npz", model.id, careful, p.at_s, whole_pixels(p.box)) for p in people]
    keypoints = np.zeros((len(people), COCO_POINTS, 3), np.float32)
    waiting: dict[float, list[int]] = {}
    for row, path in enumerate(paths):
        if (kept := load_arrays(path)) is None:
            waiting.setdefault(people[row].at_s, []).append(row)
        else:
            keypoints[row] = kept["keypoints"]
    for frame in footage.frames(waiting, CLOSE_UP_SIDE_PX):
        rows, scale = waiting[frame.at_s], scale_of(frame)
        for row, pose in zip(rows, model.poses(frame.rgb, [people[r].box * scale for r in rows], careful), strict=True):
            keypoints[row] = pose.keypoints / (scale, scale, 1)
            save_arrays(paths[row], {"keypoints": keypoints[row]})
    return keypoints
