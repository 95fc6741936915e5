"""DINOv2's patch features, at one input size for people and one for vehicles."""

from pathlib import Path

import torch
from transformers import Dinov2Model

from tool_runtime.models.networks import Built, Pixels, pretrained


class Patches(torch.nn.Module):
    """A grid of features from the layer at `depth`. Later layers are never run."""

    positions: torch.Tensor

    def __init__(self, folder: Path, rows: int, columns: int, depth: float) -> None:
        super().__init__()
        model = pretrained(Dinov2Model, folder)
        patch_px = model.config.patch_size
        self.grid = (rows, columns, model.config.hidden_size)
        self.input_shape = [1, rows * patch_px, columns * patch_px, 3]
        self.pixels = Pixels.of(folder)
        self.patches = model.embeddings.patch_embeddings.projection
        self.first = model.embeddings.cls_token
        self.layers = model.encoder.layer[: round(depth * model.config.num_hidden_layers)]
        self.norm = model.layernorm
        tokens = torch.zeros(1, 1 + rows * columns, model.config.hidden_size)
        positions = model.embeddings.interpolate_pos_encoding(tokens, rows * patch_px, columns * patch_px)
        self.register_buffer("positions", positions.detach())

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor]:
        tokens = self.patches(self.pixels(pictures)).flatten(2).transpose(1, 2)
        tokens = torch.cat([self.first.expand(tokens.shape[0], -1, -1), tokens], dim=1) + self.positions
        for layer in self.layers:
            tokens = layer(tokens)
        return (self.norm(tokens[:, 1:]).reshape(-1, *self.grid),)


def people(folder: Path) -> Built:
    return _built(Patches(folder, rows=16, columns=7, depth=1))


def vehicles(folder: Path) -> Built:
    """The middle layers keep the paint and trim that tell two cars apart. The last ones mostly say "car"."""
    return _built(Patches(folder, rows=12, columns=12, depth=2 / 3))


def _built(module: Patches) -> Built:
    return Built(module, (torch.zeros(module.input_shape, dtype=torch.uint8),), (module.input_shape,))
