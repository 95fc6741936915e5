"""What a trained policy says of how it was made."""

import json

from pydantic import JsonValue

from analysis.policies.card import Card
from training.job import Job
from training.recipe import Recipe


def training_of(job: Job, recipe: Recipe, judge: str | None) -> dict[str, JsonValue]:
    """It names no path and no address, since a policy's folder is passed on."""
    start: JsonValue = job.start_from
    if job.start_folder:
        earlier = Card.read(job.start_folder)
        start = {"name": earlier.name, **earlier.training}
    return {
        "started_from": start,
        "sandbox_weight": job.sandbox_weight,
        "datasets": [{"name": mix.folder.name, "weight": mix.weight} for mix in job.datasets],
        "judge": judge,
        "seed": job.seed,
        "recipe": recipe.model_dump(mode="json", exclude={"description", "launch", *(["model"] if start else [])}),
    }


def card_text(card: Card) -> str:
    weights = f"A LoRA adapter for `{card.base}`, under that model's licence." if card.base else "Full weights."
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
