import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tool_runtime.errors import InputError

if TYPE_CHECKING:
    from training.judge.reviewers import Agreement
    from training.tasks import Task

app = typer.Typer()
group = typer.Typer(help="Measure accuracy on labelled data.", no_args_is_help=True)
app.add_typer(group, name="eval")

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@group.command()
def tools(
    folder: Path,
    only: Annotated[list[str] | None, typer.Option("--set", help="Only this set. May be repeated.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the tools on a folder of labelled sets. JSON also lists the files that were wrong."""
    from training.tool_eval.evaluate import evaluate_tools

    everything = {}
    for name, figures in evaluate_tools(folder, only or ()):
        everything[name] = [figure.model_dump() for figure in figures]
        for f in figures:
            line = f"{name:<13} {f.measure:<36} {f.value:.3f} ({f.low:.3f} to {f.high:.3f}), n = {f.files}"
            print(line, file=sys.stderr if as_json else sys.stdout, flush=True)
    if as_json:
        print(json.dumps(everything))


@group.command()
def policy(
    questions: Annotated[Path | None, typer.Argument(help="A file of questions with their valid paths.")] = None,
    sandbox: Annotated[str | None, typer.Option(help="A split of the sandbox: train, validation or test.")] = None,
    count: Annotated[int, typer.Option(min=1, max=100_000, help="How many sandbox questions.")] = 500,
    seed: Annotated[int, typer.Option(help="Which sandbox questions.")] = 0,
    dataset: Annotated[Path | None, typer.Option(help="A dataset's folder. Its test side is replayed.")] = None,
    judge: Annotated[str | None, typer.Option(help="Also compare this judge with the dataset's reviewers.")] = None,
    spec: Annotated[str | None, typer.Option("--policy", help="playbook, local, a model's folder or a URL.")] = None,
    misses: Annotated[bool, typer.Option(help="List the questions that were missed.")] = True,
    as_json: AsJson = False,
) -> None:
    """Measure a policy's calls and verdicts on a file of questions, the sandbox or a dataset."""
    from analysis.policies.load import load_policy
    from training.policy_eval import outcomes, summarise

    if [questions, sandbox, dataset].count(None) != 2:
        raise InputError("give one of: a file of questions, --sandbox SPLIT or --dataset FOLDER")
    if judge and not dataset:
        raise InputError("--judge needs --dataset, which holds the reviewers' marks")
    chosen, player = _tasks(questions, sandbox, count, seed, dataset), load_policy(spec)
    agreed = _agreement(judge, dataset) if judge and dataset else None
    report = summarise(player.name, outcomes(chosen, player))
    if as_json:
        figures = report.model_dump(mode="json", exclude=set() if misses else {"misses"})
        print(json.dumps(figures | ({"judge": agreed.model_dump(mode="json")} if agreed else {})))
    else:
        print(report.text(misses) + (f"\n{agreed.text()}" if agreed else ""))


def _tasks(questions: Path | None, sandbox: str | None, count: int, seed: int, dataset: Path | None) -> "list[Task]":
    from training.datasets import tasks_of
    from training.question_files import tasks_in
    from training.sandbox import SPLITS, tasks

    if questions:
        return tasks_in(questions)
    if dataset:
        if not (held_out := list(tasks_of(dataset, "test", {}))):
            raise InputError(f"{dataset}: this dataset has nothing on its test side")
        return held_out
    for split in SPLITS:
        if split == sandbox:
            return list(tasks(split, count, seed))
    raise InputError(f"--sandbox {sandbox}: the splits are {', '.join(SPLITS)}")


def _agreement(judge: str, dataset: Path) -> "Agreement":
    """No judge learns from a dataset, so every side counts."""
    from training.datasets import read
    from training.datasets.lines import SPLITS
    from training.judge import agreement, load_judge

    return agreement(load_judge(judge), (trajectory for side in SPLITS for trajectory in read(dataset, side)))
