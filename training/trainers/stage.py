"""What both trainers share: their settings, progress, checkpoints and stopping."""

import json
import math
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from peft.helpers import disable_input_dtype_casting
from transformers import PrinterCallback, TrainerCallback

from tool_runtime.errors import ModelError
from training.job import Job
from training.mixture import Mixture
from training.progress import Progress, Sample, StageName
from training.recipe import Recipe, Stage
from training.trainers.weights import has_bf16

Report = Callable[[Mapping[str, float]], tuple[dict[str, float], list[Sample]]]
"""From the trainer's log of a step to what is shown of it."""


@dataclass(frozen=True)
class Context:
    job: Job
    recipe: Recipe
    mixture: Mixture


def arguments(context: Context, name: StageName) -> dict[str, Any]:
    stage: Stage = getattr(context.recipe, name)
    on_gpu = torch.cuda.is_available()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for each shape, and no two of our batches share one
    sharded = {"fsdp": True, "fsdp_config": {"version": 2}} if context.recipe.launch.fsdp else {}
    return {
        "output_dir": str(context.job.output / "checkpoints" / name),
        "max_steps": stage.steps,
        "learning_rate": stage.learning_rate,
        "per_device_train_batch_size": stage.micro_batch,
        "activation_checkpointing": stage.recompute,
        "seed": context.job.seed,
        "use_cpu": not on_gpu,
        "bf16": has_bf16(),
        "ddp_backend": "gloo" if "WORLD_SIZE" in os.environ and not on_gpu else None,
        "ddp_find_unused_parameters": name == "grpo" and context.recipe.grpo.all_parameters,  # such as a vision tower
        "dataloader_pin_memory": on_gpu,
        "remove_unused_columns": False,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,  # it would log such a loss as 0
        "save_strategy": "no",
        "save_total_limit": 2,
        "report_to": "none",
        "disable_tqdm": True,
        **sharded,
    }


def train(trainer: Any, context: Context, name: StageName, report: Report, into: Path) -> bool:
    """Go on from the last whole checkpoint. True once the weights are in `into`, and False if asked to stop."""
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Watcher(context, name, report))
    # Autocast would only cast them back. A sharded model samples outside autocast with its adapter unmerged.
    with disable_input_dtype_casting(trainer.model, trainer.args.bf16 and not trainer.is_fsdp_enabled):
        trainer.train(resume_from_checkpoint=_last_checkpoint(Path(trainer.args.output_dir)))
    if trainer.state.global_step < trainer.args.max_steps:
        return False
    trainer.save_model(str(into))
    return True


def _last_checkpoint(folder: Path) -> str | None:
    whole = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):  # the last file that is written
        with suppress(ValueError):
            whole[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
    return whole[max(whole)] if whole else None


class _Watcher(TrainerCallback):
    def __init__(self, context: Context, name: StageName, report: Report) -> None:
        self._context, self._name, self._report = context, name, report

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._began = self._saved = time.monotonic()
        self._first_step = state.global_step

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        due = time.monotonic() - self._saved >= 60 * self._context.recipe.launch.checkpoint_minutes
        due, stop = gather_object([(due, self._context.job.stop_file.exists())])[0]  # the first process decides
        if (due or stop) and state.global_step < state.max_steps:
            control.should_save, self._saved = True, time.monotonic()
            control.should_training_stop = stop

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        """It comes before the step's checkpoint, so weights that have diverged are never saved."""
        if not math.isfinite(logs.get("loss", 0) + logs.get("grad_norm", 0)):
            raise ModelError(
                f"training diverged at step {state.global_step} of {self._name}: its loss or gradient is not a number. "
                f"Start a new job with a lower {self._name}.learning_rate."
            )
        if "loss" not in logs or not state.is_world_process_zero:
            return
        values, samples = self._report(logs)
        pace_s = (time.monotonic() - self._began) / (state.global_step - self._first_step)
        progress = Progress(
            stage=self._name,
            step=state.global_step,
            steps=state.max_steps,
            values=values,
            seconds_left=pace_s * (state.max_steps - state.global_step),
            samples=samples,
        )
        progress.append_to(self._context.job.progress_file)
        print(progress, file=sys.stderr)
