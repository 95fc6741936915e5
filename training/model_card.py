"""What a trained policy says of how it was made."""

import json
from pathlib import Path

from pydantic import JsonValue

from analysis.policies.card import Card
from analysis.policies.endpoint import public_name
from tool_runtime.media.source import sha256_of
from training.datasets import seal
from training.job import Job
from training.recipe import Recipe


def training_of(job: Job, recipe: Recipe, judge: str | None, paraphraser: str | None) -> dict[str, JsonValue]:
    """It names no path and no address, since a policy's folder is passed on."""
    start: JsonValue = job.start_from
    if job.start_folder:
        earlier = Card.read(job.start_folder)
        start = {"name": earlier.name, **earlier.training}
    settings = recipe.model_dump(mode="json", exclude={"description", "launch", *(["model"] if start else [])})
    if not start:
        settings["model"]["base"] = public_name(recipe.model.base)
    return {
        "started_from": start,
        "sandbox_weight": job.sandbox_weight,
        "datasets": [
            {"name": mix.folder.name, "sha256": _hash_of(mix.folder), "weight": mix.weight} for mix in job.datasets
        ],
        "paraphraser": paraphraser,
        "judge": judge,
        "seed": job.seed,
        "recipe": settings,
    }


def _hash_of(dataset: Path) -> str:
    """A frozen version's own, or for exported splits that of the training side's file."""
    if (dataset / seal.MANIFEST).exists():
        return seal.hash_of(dataset)
    return sha256_of(seal.split_file(dataset, "train"))


def card_text(card: Card) -> str:
    base = card.base and public_name(card.base)
    weights = f"A LoRA adapter for `{base}`, under that model's licence." if base else "Full weights."
    judge = card.training["judge"]
    judged = f"The judge was `{judge}`." if judge else "No judge took part, so its three reward terms were off."
    return f"""\
# {" ".join(card.name.split())}

A policy for VTO Analyst: it chooses the vision tools to run on a question about security footage. Verdicts and
citations come from the tools' results, never from its prose. {weights}

It learnt from the sandbox's model-written questions and simulated observations, and from any reviewed datasets named
below, whose wording it may repeat. {judged}

Measure it with `vto eval policy --sandbox test --policy FOLDER`.

## Training

```json
{json.dumps(card.training, indent=2, ensure_ascii=False)}
```
"""
