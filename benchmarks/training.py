"""SFT examples a second against stock TRL, on the same episodes and LoRA: python -m benchmarks.training [STEPS]

Stock is `SFTTrainer` with its defaults on the same chat messages. The first step of each warms up, and is not timed.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import PrinterCallback, TrainerCallback
from trl import SFTConfig, SFTTrainer

from analysis.prompts import messages
from analysis.turns import render_answer
from training.job import Job
from training.progress import read_progress
from training.trainers.stage import Context
from training.trainers.stages import prepare, run_stages
from training.trainers.weights import LAYERS


class Clock(TrainerCallback):
    def __init__(self) -> None:
        self.ends_s: list[float] = []

    def on_step_end(self, *_: object, **__: object) -> None:
        self.ends_s.append(time.perf_counter())


def stock_step_s(context: Context) -> float:
    stage, model, clock = context.recipe.sft, context.recipe.model, Clock()
    tasks = [context.mixture.draw("sft", number) for number in range(stage.steps * stage.batch)]
    chats = [
        [
            *messages(replace(task.episode, steps=task.demonstration), model.brief),
            {"role": "assistant", "content": render_answer(task.answer)},
        ]
        for task in tasks
    ]
    config = SFTConfig(
        str(context.job.output / "stock"),
        max_steps=stage.steps,
        per_device_train_batch_size=stage.batch,
        max_length=None,
        use_cpu=not torch.cuda.is_available(),
        save_strategy="no",
        disable_tqdm=True,
    )
    lora = LoraConfig(r=model.lora_rank, lora_alpha=model.lora_alpha, target_modules=LAYERS)
    rows = Dataset.from_dict({"messages": chats})
    trainer = SFTTrainer(model.base, config, train_dataset=rows, peft_config=lora, callbacks=[clock])
    trainer.remove_callback(PrinterCallback)
    trainer.train()
    return (clock.ends_s[-1] - clock.ends_s[0]) / (stage.steps - 1)


def our_step_s(job: Job) -> float:
    run_stages(*prepare(job))
    lines = read_progress(job.progress_file)[:-1]  # each says its mean pace so far, as the time that is left
    first_s, last_s = (line.seconds_left / (line.steps - line.step) * line.step for line in (lines[0], lines[-1]))
    return (last_s - first_s) / (len(lines) - 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        settings = {"sft": {"steps": int(sys.argv[1]) if sys.argv[1:] else 6}, "grpo": {"steps": 0}}
        job = Job(name="benchmark", output=Path(folder), settings=settings)
        ours_s, stock_s, batch = our_step_s(job), stock_step_s(prepare(job)[0]), job.resolved_recipe().sft.batch
    print(f"examples a second: stock {batch / stock_s:.2f}, ours {batch / ours_s:.2f}, {stock_s / ours_s:.1f} times")
