"""Episodes as a batch, and the log-probabilities of the policy's own tokens in it."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from trl.trainer.utils import pad

from analysis.policies.chat import Chat, Tokens

Batch = dict[str, torch.Tensor]


def batch_of(episodes: Sequence[Tokens], chat: Chat) -> tuple[Batch, list[tuple[int, int]]]:
    """The model's inputs with `own`, and the row and column at which each episode starts.

    Short episodes share a row, and transformers keeps them apart by their positions. A vision model counts
    positions in its own way, so there each has a row to itself.
    """
    width = max(len(episode.ids) for episode in episodes)
    rows: list[list[Tokens]] = []
    used: list[int] = []
    places = [(0, 0)] * len(episodes)
    for index, episode in sorted(enumerate(episodes), key=lambda pair: -len(pair[1].ids)):
        room = (row for row, length in enumerate(used) if length + len(episode.ids) <= width and not chat.pictures)
        if (row := next(room, len(rows))) == len(rows):
            rows.append([])
            used.append(0)
        places[index] = (row, used[row])
        rows[row].append(episode)
        used[row] += len(episode.ids)

    batch = {
        "input_ids": pad([torch.tensor([i for each in row for i in each.ids]) for row in rows], chat.end_id),
        "own": pad([torch.tensor([own for each in row for own in each.own]) for row in rows], False),
    }
    if not chat.pictures:
        lengths = [[*(len(each.ids) for each in row), width - length] for row, length in zip(rows, used, strict=True)]
        return batch | {
            "position_ids": torch.stack([torch.cat([torch.arange(n) for n in row]) for row in lengths])
        }, places
    batch["attention_mask"] = (torch.arange(width) < torch.tensor(used)[:, None]).long()
    if images := [image for [episode] in rows for image in episode.images]:
        batch |= chat.processor.image_processor(images, return_tensors="pt")
        batch["mm_token_type_ids"] = (batch["input_ids"] == chat.processor.image_token_id).long()
    return batch, places


def own_logits(model: Any, head: torch.nn.Module, batch: Mapping[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
    """The logits that predict the policy's tokens, and those tokens, row after row.

    No others are computed: in a small model the output layer is a fifth of the work, and its softmax as much again.
    """
    own = batch["own"]
    inputs = {name: tensor for name, tensor in batch.items() if name != "own"}
    with head.register_forward_pre_hook(lambda _, hidden: hidden[0][:, :-1][own[:, 1:]]):
        return model(**inputs, use_cache=False).logits.float(), batch["input_ids"][own]
