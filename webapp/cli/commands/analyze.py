import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import BaseModel, Field

from tool_runtime.errors import InputError

if TYPE_CHECKING:
    from analysis.policies.base import Policy
    from analysis.records import Run
    from tool_runtime.index.look import Progress

app = typer.Typer()


class Line(BaseModel):
    question: str
    media: Annotated[list[Path], Field(min_length=1)] | Path


class FailedLine(BaseModel):
    """Shaped like a run, so that a script can read every line of a batch alike."""

    question: str
    policy: str
    status: str = "failed"
    verdict: str = "failed"
    answer: str
    steps: tuple[()] = ()
    findings: tuple[()] = ()
    not_examined: tuple[()] = ()


@app.command()
def analyze(
    files: Annotated[list[Path] | None, typer.Argument(help="Videos and pictures.", readable=False)] = None,
    ask: Annotated[str | None, typer.Option(help="The question, in your own words.")] = None,
    batch: Annotated[Path | None, typer.Option(help='Lines of {"question": ..., "media": [paths]}.')] = None,
    policy: Annotated[str | None, typer.Option(help="playbook, local, a model's folder, or a server's URL.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the run as JSON.")] = False,
) -> None:
    """Investigate a question about some footage."""
    from analysis.policies.load import load_policy

    if batch and not files and ask is None:
        _analyze_batch(batch, load_policy(policy))
    elif files and ask is not None and not batch:
        run = _run(ask, files, load_policy(policy))
        text = run.model_dump_json(exclude_none=True) if as_json else f"{run.verdict.upper()}: {run.answer}"
        typer.echo(text.encode())  # UTF-8, whatever the locale
    else:
        raise InputError('give either FILE... --ask "QUESTION", or --batch FILE.jsonl')


def _analyze_batch(path: Path, policy: "Policy") -> None:
    from analysis.policies.base import PolicyError
    from webapp.cli.batch import run_batch

    def failed(cause: str, question: str = "") -> FailedLine:
        return FailedLine(question=question, policy=policy.name, answer=cause)

    def handle(line: Line) -> BaseModel:
        try:
            return _run(line.question, line.media if isinstance(line.media, list) else [line.media], policy)
        except (InputError, PolicyError) as error:
            return failed(str(error), line.question)

    run_batch(path, Line, handle, failed)


def _run(question: str, files: list[Path], policy: "Policy") -> "Run":
    """Steps go to standard error as they happen."""
    from analysis.agent import investigate
    from analysis.caveats import naming_dropped_rules
    from analysis.limits import check_question
    from analysis.records import Decision, Run
    from analysis.wording import plain, quoted
    from tool_runtime.media.source import library_of

    check_question(question)
    for event in investigate(question, library_of(files), policy, on_progress=_show_progress):
        if isinstance(event, Run):
            return naming_dropped_rules(event)
        if isinstance(event, Decision):
            print(f"Thought: {event.thought}\nAction: {event.tool} {quoted(event.input)}", file=sys.stderr)
        else:
            print(f"Observation: {plain(event.result.summary)}", file=sys.stderr)
    raise AssertionError("an investigation ends with its run")


def _show_progress(progress: "Progress") -> None:
    from analysis.wording import clock, plain

    hints = "".join(f"; possible {hint.hazard} at {clock(hint.start_s)}" for hint in progress.hints)
    print(f"First look at {plain(progress.media)}: {progress.done:.0%}{hints}", file=sys.stderr)
