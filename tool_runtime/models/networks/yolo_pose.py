"""An Ultralytics pose model, without the library's predictor."""

from pathlib import Path

import torch

from tool_runtime.models.networks import Built, Pixels
from tool_runtime.models.quiet_ultralytics import quiet_ultralytics
from tool_runtime.models.yolo_pose import INPUT_PX

POINT_VALUES = 17 * 3


class YoloPose(torch.nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        loaded = quiet_ultralytics().YOLO(weights)
        if loaded.task != "pose" or list(loaded.model.model[-1].kpt_shape) != [17, 3]:
            raise ValueError("it does not give the 17 COCO points")
        self.pixels = Pixels([0.0] * 3, [1.0] * 3)
        self.yolo = loaded.model.float().eval().fuse(verbose=False)
        self.yolo.model[-1].dynamic = True
        self.picks_its_own = bool(self.yolo.model[-1].end2end)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        found = self.yolo(self.pixels(pictures))[0].float()
        if self.picks_its_own:
            return found[..., :4], found[..., 4], found[..., -POINT_VALUES:]
        found = found.transpose(1, 2)
        centres, sizes = found[..., :2], found[..., 2:4]
        return torch.cat([centres - sizes / 2, centres + sizes / 2], -1), found[..., 4], found[..., -POINT_VALUES:]


def poses(weights: Path) -> Built:
    shape = [1, INPUT_PX, INPUT_PX, 3]
    return Built(YoloPose(weights), (torch.zeros(shape, dtype=torch.uint8),), (shape,))
