"""vto train"""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic import JsonValue

from tool_runtime.errors import InputError

app = typer.Typer()


@app.command()
def train(
    job: Annotated[Path, typer.Argument(help="A job file, or a folder for a new job. Give it again to resume.")],
    recipe: Annotated[str | None, typer.Option(help="cpu, gpu, cluster, shipped, or a recipe file.")] = None,
    start_from: Annotated[str | None, typer.Option("--from", help="local, or a policy's folder.")] = None,
    dataset: Annotated[list[Path] | None, typer.Option(help="A frozen dataset's folder to mix in.")] = None,
    judge: Annotated[str | None, typer.Option(help="A served model's URL, or a local model.")] = None,
    seed: Annotated[int | None, typer.Option()] = None,
    setting: Annotated[list[str] | None, typer.Option("--set", help="A recipe's value, as sft.steps=50.")] = None,
) -> None:
    """Train a policy with SFT and GRPO. It needs no server."""
    from training.job import Job
    from training.recipe import shipped_recipes
    from training.run import run

    given: dict[str, object] = {
        "recipe": recipe if recipe in (None, *shipped_recipes()) else str(Path(str(recipe)).absolute()),
        "start_from": start_from if start_from in (None, "local") else str(Path(str(start_from)).resolve()),
        "datasets": [{"folder": str(folder.resolve())} for folder in dataset] if dataset else None,
        "judge": judge,
        "seed": seed,
        "settings": setting and _settings(setting),
    }
    options = {name: value for name, value in given.items() if value is not None}
    is_file = job.suffix == ".json" or os.path.isfile(job)  # noqa: PTH113  (unlike Path.is_file, it takes any name)
    path = job if is_file else job / "job.json"
    if is_file and options:
        raise InputError(f"{job}: a job file holds its own settings, so it takes no options")
    if not is_file and (options or not os.path.exists(path)):  # noqa: PTH110
        Job.start(job.resolve(), options)
    status = run(path)
    if status:
        print(f"Stopped at a checkpoint. Resume with: vto train {job}", file=sys.stderr)
    else:
        print(Job.read(path).policy_folder)
    raise typer.Exit(status)


def _settings(pairs: list[str]) -> dict[str, dict[str, JsonValue]]:
    settings: dict[str, dict[str, JsonValue]] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        section, dot, key = name.partition(".")
        if not (equals and dot):
            raise InputError(f"--set {pair}: write SECTION.KEY=VALUE, as in sft.steps=50")
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            value = text
        settings.setdefault(section, {})[key] = value
    return settings
