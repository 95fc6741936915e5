"""A sentence encoder that takes the mean of its tokens. Batches hold no padding, so there is no mask."""

from pathlib import Path

import torch
from transformers import AutoModel

from tool_runtime.models.networks import Built, pretrained


class MeanOfTokens(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.encoder = pretrained(AutoModel, folder)

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.encoder(input_ids=tokens).last_hidden_state.mean(dim=1),)


def sentences(folder: Path) -> Built:
    return Built(MeanOfTokens(folder), (torch.full((2, 9), 5),), ([-1, -1],))
