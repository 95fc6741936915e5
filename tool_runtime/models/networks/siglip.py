"""SigLIP's two towers, apart, since most processes need only one."""

from pathlib import Path

import torch
from transformers import SiglipTextModel, SiglipVisionModel

from tool_runtime.models.networks import Built, Pixels, pretrained


class PictureTower(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.pixels = Pixels.of(folder)
        self.tower = pretrained(SiglipVisionModel, folder)

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.tower(pixel_values=self.pixels(pictures)).pooler_output,)


class TextTower(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.tower = pretrained(SiglipTextModel, folder)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.tower(input_ids=tokens).pooler_output,)


def pictures(folder: Path) -> Built:
    module = PictureTower(folder)
    side_px = module.tower.config.image_size
    shape = [1, side_px, side_px, 3]
    return Built(module, (torch.zeros(shape, dtype=torch.uint8),), (shape,))


def texts(folder: Path) -> Built:
    module = TextTower(folder)
    length = module.tower.config.max_position_embeddings
    return Built(module, (torch.ones(2, length, dtype=torch.int64),), ([-1, length],))
