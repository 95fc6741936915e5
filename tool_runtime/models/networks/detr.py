"""DETR, with its boxes decoded."""

from pathlib import Path

import torch
from transformers import DetrForObjectDetection

from tool_runtime.models.networks import Built, Pixels, pretrained


class Detr(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.pixels = Pixels.of(folder)
        self.detr = pretrained(DetrForObjectDetection, folder)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        found = self.detr(pixel_values=self.pixels(pictures))
        scores, classes = found.logits.float().softmax(-1)[..., :-1].max(-1)  # the last class is "nothing"
        x, y, width, height = found.pred_boxes.float().unbind(-1)
        height_px, width_px = pictures.shape[1], pictures.shape[2]
        left, right = (x - width / 2) * width_px, (x + width / 2) * width_px
        top, bottom = (y - height / 2) * height_px, (y + height / 2) * height_px
        return torch.stack([left, top, right, bottom], -1), scores, classes


def objects(folder: Path) -> Built:
    module = Detr(folder)
    names = module.detr.config.id2label
    labels = tuple("" if names[index] == "N/A" else names[index] for index in range(len(names)))
    return Built(module, (torch.zeros(1, 160, 224, 3, dtype=torch.uint8),), ([1, -1, -1, 3],), labels)
