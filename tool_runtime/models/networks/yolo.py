"""An Ultralytics detector, without the library's predictor, and so without its analytics and downloads."""

from pathlib import Path

import torch

from tool_runtime.models.networks import Built, Pixels
from tool_runtime.models.quiet_ultralytics import quiet_ultralytics


class Yolo(torch.nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        loaded = quiet_ultralytics().YOLO(weights)
        if loaded.task != "detect":
            raise ValueError(f"its task is {loaded.task}, not detect")
        self.names: dict[int, str] = loaded.names
        self.pixels = Pixels([0.0] * 3, [1.0] * 3)
        self.yolo = loaded.model.float().eval().fuse(verbose=False)
        head = self.yolo.model[-1]
        head.dynamic = True  # or the anchors of the first picture's size are kept
        self.picks_its_own = bool(head.end2end)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        found = self.yolo(self.pixels(pictures))[0].float()
        if self.picks_its_own:
            return found[..., :4], found[..., 4], found[..., 5].long()
        found = found.transpose(1, 2)
        centres, sizes = found[..., :2], found[..., 2:4]
        scores, classes = found[..., 4:].max(-1)
        return torch.cat([centres - sizes / 2, centres + sizes / 2], -1), scores, classes


def objects(weights: Path) -> Built:
    module = Yolo(weights)
    labels = tuple(module.names[index] for index in range(len(module.names)))
    return Built(module, (torch.zeros(1, 192, 256, 3, dtype=torch.uint8),), ([1, -1, -1, 3],), labels)
