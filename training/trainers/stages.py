"""A job's stages in turn, in each of its processes: python -m training.trainers.stages JOB.json"""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.utils import release_memory
from safetensors import SafetensorError
from transformers import set_seed
from transformers.utils import logging

from analysis.policies.card import FILE, Card
from analysis.policies.folder import ADAPTER_WEIGHTS
from tool_runtime.errors import InputError, ModelError
from training import sandbox
from training.faults import leaving_fault
from training.job import Job
from training.judge import Judge, load_judge, qualify
from training.mixture import Mixture
from training.model_card import card_text, training_of
from training.recipe import Recipe
from training.trainers.grpo import run_grpo
from training.trainers.sft import run_sft
from training.trainers.stage import Context
from training.trainers.weights import Weights, halve

QUALIFYING_TASKS = 60


def run_job(job: Job) -> None:
    try:
        run_stages(*prepare(job))
    except (MemoryError, torch.OutOfMemoryError) as error:
        raise ModelError("memory ran out. Start a new job with a lower micro_batch, or with recompute.") from error
    except (OSError, SafetensorError) as error:
        raise ModelError(f"the job cannot go on: {error}") from error


def prepare(job: Job) -> tuple[Context, Weights, Judge | None]:
    """What would stop a later stage is found here, before any training."""
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    context = Context(job, job.resolved_recipe(), Mixture(job))
    _check_machine(context.recipe)
    start = Weights.of_policy(job.start_folder) if job.start_folder else Weights.untrained(context.recipe.model)
    if not (job.judge and context.recipe.grpo.steps and context.recipe.grpo.reward == "process"):
        return context, start, None
    judge = load_judge(job.judge)
    qualify(judge, list(sandbox.tasks("validation", QUALIFYING_TASKS)), start.base)
    return context, start, judge


def _check_machine(recipe: Recipe) -> None:
    with_vllm = recipe.grpo.steps and recipe.grpo.vllm
    if with_vllm and not find_spec("vllm"):
        raise InputError("this recipe's rollouts need vLLM. Install the vllm extra, or set grpo.vllm to false.")
    if (with_vllm or recipe.launch.fsdp) and not torch.cuda.is_available():
        raise InputError("this recipe needs a GPU, and there is none. Take the cpu recipe.")
    if 0 < (found := torch.cuda.device_count()) < (wanted := recipe.launch.processes // recipe.launch.machines):
        raise InputError(f"this recipe needs {wanted} GPUs, and there are {found}. Lower launch.processes.")


def run_stages(context: Context, weights: Weights, judge: Judge | None) -> None:
    """Returns early if asked to stop. A stage whose folder has its card is done."""
    job, state = context.job, PartialState(cpu=not torch.cuda.is_available())
    for name in [name for name in ("sft", "grpo") if getattr(context.recipe, name).steps]:
        folder = job.output / "checkpoints" / f"after-{name}"
        if not (folder / FILE).exists():
            if torch.cuda.is_available():
                release_memory()  # of the stage before, since vLLM takes its share of the GPU at once
            set_seed(job.seed)
            if not (run_sft(context, weights, folder) if name == "sft" else run_grpo(context, weights, folder, judge)):
                return
            if state.is_main_process:
                _card(context, weights, folder, judge).write(folder)
            state.wait_for_everyone()
        weights = Weights.of_policy(folder)
    if state.is_main_process:
        _publish(folder, job)


def _card(context: Context, start: Weights, folder: Path, judge: Judge | None) -> Card:
    is_adapter = (folder / ADAPTER_WEIGHTS).exists()
    return Card(
        name=context.job.name,
        base=start.base if is_adapter else None,
        revision=start.revision if is_adapter else None,
        brief=start.brief,
        pictures=start.pictures,
        training=training_of(
            context.job, context.recipe, judge.name if judge else None, context.mixture.paraphraser_name
        ),
    )


def _publish(trained: Path, job: Job) -> None:
    card, staged = Card.read(trained), job.output / "checkpoints" / "publishing"
    wanted = ("adapter_*", FILE) if card.base else ("*.json", "*.safetensors", "*.jinja", "*.txt")
    staged.mkdir(exist_ok=True)
    for path in (path for pattern in wanted for path in trained.glob(pattern)):
        shutil.copy(path, staged)
    if card.base:
        halve(staged)
    (staged / "README.md").write_text(card_text(card), encoding="utf-8")
    staged.rename(job.policy_folder)
    shutil.rmtree(job.output / "checkpoints")


if __name__ == "__main__":
    shared = Job.read(Path(sys.argv[1]))
    with leaving_fault(shared.fault_file):
        run_job(shared)
