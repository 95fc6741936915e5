"""X-CLIP's two towers. Its prompt generator is left out, so that a text has one vector for every clip."""

from pathlib import Path

import torch
from transformers import XCLIPModel

from tool_runtime.models.networks import Built, Pixels, pretrained


class ClipTower(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model = pretrained(XCLIPModel, folder)
        self.pixels = Pixels.of(folder)
        self.frames, self.projection, self.over_time = model.vision_model, model.visual_projection, model.mit

    def forward(self, clips: torch.Tensor) -> tuple[torch.Tensor]:
        vectors = self.projection(self.frames(pixel_values=self.pixels(clips.flatten(0, 1))).pooler_output)
        return (self.over_time(vectors.view(*clips.shape[:2], -1)).pooler_output,)


class TextTower(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model = pretrained(XCLIPModel, folder)
        self.tower, self.projection = model.text_model, model.text_projection

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.projection(self.tower(input_ids=tokens).pooler_output),)


def clips(folder: Path) -> Built:
    module = ClipTower(folder)
    config = module.frames.config
    shape = [1, config.num_frames, config.image_size, config.image_size, 3]
    return Built(module, (torch.zeros(shape, dtype=torch.uint8),), (shape,))


def texts(folder: Path) -> Built:
    return Built(TextTower(folder), (torch.ones(2, 16, dtype=torch.int64),), ([-1, 16],))
