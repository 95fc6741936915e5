"""Multi-turn GRPO. TRL samples each turn and takes the clipped, KL-penalised step; we play and score the episodes.

Filtering and TAGPO need private hooks of TRL's trainer. They are all in this file, and TRL's version is pinned.
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from datasets import Dataset
from peft import PeftModel
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.utils import pad, use_adapter

from analysis.policies.chat import Chat, Tokens
from training.judge import Judge
from training.lessons import Lesson, lesson_of
from training.progress import Sample
from training.rollouts import Rollout, roll_out
from training.trainers.batches import batch_of, own_logits
from training.trainers.stage import Context, arguments, train
from training.trainers.weights import Weights, merged


class Trainer(GRPOTrainer):
    def __init__(self, model: Any, config: GRPOConfig, context: Context, chat: Chat, judge: Judge | None) -> None:
        # TRL's loader only paces the loop, and its reward function is never called.
        stage = context.recipe.grpo
        rows = Dataset.from_dict({"prompt": [""] * stage.steps * stage.steps_per_rollout * stage.batch * stage.group})
        super().__init__(model, lambda **_: [], config, rows, processing_class=chat.processor)
        self._context, self._chat, self._judge = context, chat, judge
        self._idle = Tokens([chat.end_id] * 2, [False] * 2, [])
        """Fills a batch. It has no token of the policy's, so it teaches nothing."""

    def report(self, log: Mapping[str, float]) -> tuple[dict[str, float], list[Sample]]:
        return {"loss": log["loss"], "kl": log.get("kl", 0.0)} | self._lesson.figures, self._lesson.samples

    def _generate_and_score_completions(self, inputs: Any) -> dict[str, Any]:
        """Each process plays whole groups of its own, and gives back as many episodes as it was given rows."""
        self._lesson = self._play(len(inputs) // self._context.recipe.grpo.group)
        filling = [(self._idle, 0.0)] * (len(inputs) - len(self._lesson.episodes))
        episodes, advantages = zip(*self._lesson.episodes, *filling, strict=True)
        tensors = {
            "prompt_ids": torch.zeros(len(episodes), 0, dtype=torch.long),
            "prompt_mask": torch.zeros(len(episodes), 0, dtype=torch.long),
            "completion_ids": pad([torch.tensor(episode.ids) for episode in episodes], self._chat.end_id),
            "completion_mask": pad([torch.ones(len(episode.ids), dtype=torch.long) for episode in episodes]),
            "tool_mask": pad([torch.tensor(episode.own, dtype=torch.long) for episode in episodes]),
            "advantages": torch.tensor(advantages),
        }
        if self._context.recipe.grpo.steps_per_rollout > 1:
            tensors["old_per_token_logps"] = self._scored(self.model, episodes)
        if self.beta and self.ref_model:
            tensors["ref_per_token_logps"] = self._scored(self.ref_model, episodes)
        elif self.beta:
            model = self.accelerator.unwrap_model(self.model)
            with use_adapter(model, "ref" if "ref" in model.peft_config else None):
                tensors["ref_per_token_logps"] = self._scored(self.model, episodes)
        # `images` is the one list that TRL shuffles with the tensors and hands to the hook below.
        return {name: tensor.to(self.accelerator.device) for name, tensor in tensors.items()} | {"images": [*episodes]}

    def _get_per_token_logps_and_entropies(self, model: Any, input_ids: Any, *_: Any, **given: Any) -> Any:
        log_probs = self._log_probs(model, given["images"], input_ids.shape[1])
        return log_probs, torch.zeros_like(log_probs), None

    def _play(self, count: int) -> Lesson:
        recipe, state = self._context.recipe, self.accelerator
        tried = count * recipe.grpo.draws
        step = self.state.global_step
        step -= step % recipe.grpo.steps_per_rollout  # a job may resume in the middle of a round
        first = (step * state.num_processes + state.process_index) * tried
        tasks = [self._context.mixture.draw("grpo", first + number) for number in range(tried)]
        model = state.unwrap_model(self.model)
        in_place = isinstance(model, PeftModel) and not (self.use_vllm or self.is_fsdp_enabled)
        with merged(model) if in_place else nullcontext():
            groups = roll_out(tasks, recipe.grpo.group, self._chat, self._write, recipe.grpo.episode_tokens)
        return lesson_of(groups, count, recipe, self._judge)

    def _write(self, rollouts: Sequence[Rollout]) -> list[list[int]] | None:
        most = max(gather_object([len(rollouts)]))
        if not most:
            return None
        prompts = [rollout.tokens for rollout in rollouts]
        prompts += [self._idle] * (most - len(prompts))  # a sharded model needs every process to write
        images = [prompt.images for prompt in prompts] if any(prompt.images for prompt in prompts) else None
        generate: Any = self._generate_single_turn
        turns, _, _ = generate([prompt.ids for prompt in prompts], images, 1)
        return [list(turn) for turn in turns[: len(rollouts)]]

    @torch.no_grad()
    def _scored(self, model: Any, episodes: Sequence[Tokens]) -> torch.Tensor:
        size, width = self._context.recipe.grpo.micro_batch, max(len(episode.ids) for episode in episodes)
        parts = [episodes[start : start + size] for start in range(0, len(episodes), size)]
        return torch.cat([self._log_probs(model, part, width) for part in parts])

    def _log_probs(self, model: Any, episodes: Sequence[Tokens], width: int) -> torch.Tensor:
        """A row for each episode, with zero wherever the policy did not write."""
        batch, places = batch_of(episodes, self._chat)
        batch = {name: tensor.to(self.accelerator.device) for name, tensor in batch.items()}
        with self.accelerator.autocast():
            logits, tokens = own_logits(model, self.accelerator.unwrap_model(model).get_output_embeddings(), batch)
        chosen = -torch.nn.functional.cross_entropy(logits / self.temperature, tokens, reduction="none")
        packed = chosen.new_zeros(batch["own"].shape).masked_scatter(batch["own"], chosen)
        rows = [packed[row, at : at + len(each.ids)] for each, (row, at) in zip(episodes, places, strict=True)]
        return torch.stack([torch.nn.functional.pad(row, (0, width - len(row))) for row in rows])


def run_grpo(context: Context, start: Weights, into: Path, judge: Judge | None) -> bool:
    stage, chat = context.recipe.grpo, start.chat()
    accumulated = stage.batch // context.recipe.launch.processes * stage.group // stage.micro_batch
    config = GRPOConfig(
        **arguments(context, "grpo"),
        gradient_accumulation_steps=accumulated,
        steps_per_generation=accumulated * stage.steps_per_rollout,
        lr_scheduler_type="constant",
        loss_type="grpo",
        num_generations=stage.group,
        beta=stage.beta,
        use_bias_correction_kl=False,
        epsilon=stage.clip,
        temperature=stage.temperature,
        max_completion_length=stage.turn_tokens,
        disable_dropout=True,
        pad_to_multiple_of=None,
        use_vllm=stage.vllm,
        vllm_max_model_length=stage.episode_tokens + stage.turn_tokens,
        vllm_importance_sampling_correction=False,
    )
    model = _whole_model(start, chat, Path(str(config.output_dir))) if stage.all_parameters else None
    trainer = Trainer(model or start.with_lora(context.recipe.model), config, context, chat, judge)
    return train(trainer, context, "grpo", trainer.report, into)


def _whole_model(start: Weights, chat: Chat, scratch: Path) -> str:
    """A folder with the adapter folded in, since TRL loads the KL term's reference from where the model came."""
    folder, state = scratch / "start", PartialState()
    if state.is_main_process:
        model = start.load(torch.float32)
        (model.merge_and_unload() if start.adapter else model).save_pretrained(folder)
        chat.processor.save_pretrained(folder)
    state.wait_for_everyone()
    return str(folder)
