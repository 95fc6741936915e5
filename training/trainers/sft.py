"""Supervised fine-tuning on demonstrations, with loss on the policy's own tokens only."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from analysis.policies.chat import Chat, Tokens
from training.mixture import Mixture
from training.tasks import Task
from training.trainers.batches import Batch, batch_of, own_logits
from training.trainers.stage import Context, arguments, train
from training.trainers.weights import Weights

MOST_LOADERS = 8


def demonstration(task: Task, chat: Chat) -> Tokens:
    """Without pictures: hiding them in this stage keeps a model from leaning on them, and costs far fewer tokens."""
    episode = replace(task.episode, steps=task.demonstration, library={})
    return chat.transcript(episode, task.answer) if task.answer else chat.prompt(episode)


@dataclass(frozen=True)
class _Collator:
    mixture: Mixture
    chat: Chat

    def __call__(self, rows: Sequence[Mapping[str, int]]) -> Batch:
        episodes = [demonstration(self.mixture.draw("sft", row["number"]), self.chat) for row in rows]
        return batch_of(episodes, self.chat)[0]


class Trainer(SFTTrainer):
    loss_is_scaled_for_ga: Any = True
    """Or Qwen3-VL's would be divided by the number of micro-batches a second time."""

    def _get_num_items_in_batch(self, batch_samples: list[Batch], device: torch.device) -> torch.Tensor:
        """The policy's tokens in a step, for each process, so that all weigh the same however they are batched."""
        count = torch.tensor(float(sum(batch["own"].sum() for batch in batch_samples)), device=device)
        mean: torch.Tensor = self.accelerator.reduce(count, "mean")
        return mean.clamp(min=1)  # a reviewed case may have no call, and no answer to teach

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        logits, tokens = own_logits(model, self.accelerator.unwrap_model(model).get_output_embeddings(), inputs)
        self._metrics["train"]["accuracy"].append((logits.argmax(-1) == tokens).sum().item() / max(len(tokens), 1))
        return torch.nn.functional.cross_entropy(logits, tokens, reduction="sum") / num_items_in_batch


def run_sft(context: Context, start: Weights, into: Path) -> bool:
    stage, chat, processes = context.recipe.sft, start.chat(), context.recipe.launch.processes
    config = SFTConfig(
        **arguments(context, "sft"),
        gradient_accumulation_steps=stage.batch // processes // stage.micro_batch,
        warmup_steps=stage.steps // 30,
        adam_beta2=0.98,
        dataloader_num_workers=min(MOST_LOADERS, (os.cpu_count() or 1) // processes) * torch.cuda.is_available(),
        dataset_kwargs={"skip_prepare_dataset": True},
        max_length=None,
    )
    trainer = Trainer(
        start.with_lora(context.recipe.model),
        config,
        data_collator=_Collator(context.mixture, chat),
        train_dataset=Dataset.from_dict({"number": range(stage.steps * stage.batch)}),
        processing_class=chat.tokenizer,
    )
    return train(trainer, context, "sft", lambda log: ({name: log[name] for name in ("loss", "accuracy")}, []), into)
