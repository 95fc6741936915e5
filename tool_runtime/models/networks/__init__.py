"""The torch form of each network. Only the converter and the torch back end import these modules."""

import json
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch


@dataclass(frozen=True)
class Built:
    module: torch.nn.Module
    """Takes batched tensors, and returns a tuple of them."""
    example: tuple[torch.Tensor, ...]
    shapes: tuple[list[int], ...]
    """Of each input, with -1 for an axis that varies."""
    labels: tuple[str, ...] = ()
    """The names of the classes that it tells apart, if any. An unused class has an empty name."""


def build(builder: str, path: Path) -> Built:
    built: Built = pkgutil.resolve_name(f"{__name__}.{builder}")(path)
    built.module.eval()
    return built


def pretrained(kind: Any, folder: Path, **options: object) -> Any:
    """A transformers model from local safetensors, without the library's chatter."""
    from transformers.utils import logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return kind.from_pretrained(folder, dtype=torch.float32, use_safetensors=True, local_files_only=True, **options)


class Pixels(torch.nn.Module):
    """From uint8 pictures as they are decoded to what a network was trained on."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean).view(1, 3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(std).view(1, 3, 1, 1))

    @classmethod
    def of(cls, folder: Path) -> "Pixels":
        settings = json.loads((folder / "preprocessor_config.json").read_bytes())
        return cls(settings["image_mean"], settings["image_std"])

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return (pictures.permute(0, 3, 1, 2).float() - self.mean) / self.std
