import json
import sys
from pathlib import Path
from typing import Annotated

import typer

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
    seed: int = 0,
    spec: Annotated[str | None, typer.Option("--policy", help="playbook, local, a model's folder or a URL.")] = None,
    misses: Annotated[bool, typer.Option(help="List the questions that were missed.")] = True,
    as_json: AsJson = False,
) -> None:
    """Measure a policy's calls and verdicts on a file of questions, or in the sandbox."""
    from analysis.policies.load import load_policy
    from tool_runtime.errors import InputError
    from training.policy_eval import outcomes, summarise
    from training.question_files import tasks_in
    from training.sandbox import SPLITS, tasks

    if (questions is None) == (sandbox is None):
        raise InputError("give either a file of questions or --sandbox SPLIT")
    if questions:
        chosen = tasks_in(questions)
    elif sandbox in SPLITS:
        chosen = list(tasks(sandbox, count, seed))
    else:
        raise InputError(f"--sandbox {sandbox}: the splits are {', '.join(SPLITS)}")
    player = load_policy(spec)
    report = summarise(player.name, outcomes(chosen, player))
    print(report.model_dump_json(exclude=set() if misses else {"misses"}) if as_json else report.text(misses))
