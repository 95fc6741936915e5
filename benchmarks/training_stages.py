"""What each training stage buys. The first two commands want a GPU, and load no vision model or sentence encoder.

python -m benchmarks.training_stages train FOLDER VARIANT      sft first, then any of the others
python -m benchmarks.training_stages play FOLDER VARIANT SET...    validation, test or a questions file
python -m benchmarks.training_stages table FOLDER SET
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from analysis.episode import Episode
from analysis.policies.playbook import Playbook
from analysis.turns import render_answer
from training import question_files, sandbox
from training.gate import compare
from training.job import Job
from training.policy_eval import outcomes, summarise
from training.recipe import load_recipe
from training.tasks import Task

QUESTIONS, BATCH = 600, 420
RECIPE = load_recipe("shipped")
SAMPLED = RECIPE.grpo.steps * RECIPE.grpo.batch * RECIPE.grpo.draws * RECIPE.grpo.group
"""The budget of each later variant: continued SFT reads as many episodes as the others sample."""
VARIANTS = {
    "sft": {"grpo": {"steps": 0}},
    "continued-sft": {
        "grpo": {"steps": 0},
        "sft": {"steps": SAMPLED // RECIPE.sft.batch, "micro_batch": 32, "learning_rate": 1e-4},
    },
    "outcome-rl": {"sft": {"steps": 0}, "grpo": {"reward": "outcome", "tagpo": False}},
    "grpo": {"sft": {"steps": 0}, "grpo": {"tagpo": False}},
    "tagpo": {"sft": {"steps": 0}},
}


def tasks_in(name: str) -> list[Task]:
    if name in ("validation", "test"):
        return list(sandbox.tasks(name, QUESTIONS))
    return question_files.tasks_in(Path(name))


def train(folder: Path, variant: str) -> None:
    from training.run import run

    later = {} if variant == "sft" else {"start_from": str(folder / "sft/policy"), "seed": 1}
    Job.start(folder / variant, {"recipe": "shipped", "settings": VARIANTS[variant], **later})
    sys.exit(run(folder / variant / "job.json"))


def play(folder: Path, variant: str, *sets: str) -> None:
    """As the product serves a policy, greedily and under its grammar, but in large batches."""
    import torch

    from analysis.policies.constraint import Constraint
    from analysis.policies.repair import repaired
    from training.rollouts import Rollout, roll_out
    from training.trainers.weights import Weights

    untrained = RECIPE.model.model_copy(update={"brief": False})
    weights = Weights.untrained(untrained) if variant == "untrained" else Weights.of_policy(folder / variant / "policy")
    chat, model = weights.chat(), weights.load(torch.float32)
    model = (model.merge_and_unload() if weights.adapter else model).eval()
    model.to("cuda" if torch.cuda.is_available() else "cpu", torch.bfloat16)
    torch.backends.cuda.enable_cudnn_sdp(False)
    constraint = Constraint(chat.tokenizer)

    def write(rollouts: Sequence[Rollout]) -> list[list[int]] | None:
        episodes = [rollout.episode for rollout in rollouts]
        batches = (episodes[start : start + BATCH] for start in range(0, len(episodes), BATCH))
        return [turn for batch in batches for turn in turns_for(batch)] or None

    def turns_for(episodes: list[Episode]) -> list[list[int]]:
        prompts = {"input_ids": [chat.prompt(episode).ids for episode in episodes]}
        batch = chat.tokenizer.pad(prompts, padding_side="left", return_tensors="pt").to(model.device)
        rules = [constraint.processor(episodes)]
        written = model.generate(**batch, do_sample=False, max_new_tokens=256, logits_processor=rules)
        texts = map(chat.text, written[:, batch.input_ids.shape[1] :].tolist())
        return [[*chat.tokenizer.encode(text), chat.end_id] for text in map(repaired, texts, episodes)]

    named = [(Path(name).stem, task) for name in sets for task in tasks_in(name)]
    groups = roll_out([task for _, task in named], 1, chat, write, model.config.max_position_embeddings)
    turns = {f"{name} {task.id}": played.turns[::2] for (name, task), [played] in zip(named, groups, strict=True)}
    (folder / f"{variant}.turns.json").write_text(json.dumps(turns))


def table(folder: Path, name: str) -> None:
    """Replays the turns through the product's own loop, so that verdicts are those that an analyst would get."""
    tasks = tasks_in(name)
    rows = {"playbook": outcomes(tasks, Playbook())}
    for variant in ("untrained", *VARIANTS):
        if (path := folder / f"{variant}.turns.json").exists():
            turns = json.loads(path.read_text())
            rows[variant] = [outcomes([task], _Replay(turns[f"{Path(name).stem} {task.id}"]))[0] for task in tasks]
    for variant, played in rows.items():
        print(summarise(variant, played).model_copy(update={"misses": []}), end="\n\n")
    for variant in rows.keys() & VARIANTS.keys():
        for baseline in {"sft", "playbook"} - {variant}:
            print(f"{variant} against {baseline}: {' '.join(compare(rows[baseline], rows[variant]).reasons)}")


@dataclass(frozen=True)
class _Replay:
    turns: list[str]
    name: str = "replay"

    def warm_up(self) -> None:
        """There is nothing to load."""

    def write(self, episode: Episode) -> str:
        """An episode that was cut off for wandering ends there, already wrong."""
        return [*self.turns, render_answer("")][len(episode.steps)]


if __name__ == "__main__":
    {"train": train, "play": play, "table": table}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
