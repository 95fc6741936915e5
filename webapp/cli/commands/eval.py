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
    questions: Path,
    spec: Annotated[str | None, typer.Option("--policy", help="playbook, or an endpoint's URL.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a policy's calls against the valid paths of a file of questions."""
    from analysis.policies.load import load_policy
    from training.policy_eval import evaluate_policy

    scores = evaluate_policy(questions, load_policy(spec))
    print(scores.model_dump_json() if as_json else scores.text())
