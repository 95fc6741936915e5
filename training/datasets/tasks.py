"""Reviewed trajectories as tasks, for training and for the gate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from analysis.agenda import agenda
from analysis.coverage import checks_of, untried
from analysis.episode import Episode
from analysis.records import Decision, Step
from analysis.request import AskBack, Check, Request
from analysis.verdict import verdict_of
from tool_runtime.media.source import Media
from tool_runtime.results import ToolResult
from tool_runtime.spans import overlap
from training.datasets.lines import Split, answer_to_teach, episode_of, kind_of
from training.datasets.reading import read
from training.datasets.replay import fault_of, replay
from training.tasks import Task, Wanted
from training.trajectories import Trajectory


def tasks_of(folder: Path, split: Split, media: Mapping[str, Path], paraphrases: bool = True) -> Iterator[Task]:
    """`media` has files by their SHA-256. A paraphrase's task has the id `ITEM~N`."""
    for trajectory in read(folder, split):
        task = task_of(trajectory, media)
        yield task
        for number, question in enumerate(trajectory.paraphrases if paraphrases else (), start=1):
            yield replace(task, id=f"{task.id}~{number}", episode=replace(task.episode, question=question))


def task_of(trajectory: Trajectory, media: Mapping[str, Path]) -> Task:
    library = {
        source.look.media: Media(source.look.media, path, source.sha256)
        for source in trajectory.sources
        if (path := media.get(source.sha256)) and path.is_file()
    }
    played = episode_of(trajectory)
    start = replace(played, steps=(), library=library)
    paths = [_understood(steps, start) for steps in (trajectory.steps, *trajectory.other_paths)]
    request = Request(paths[0][1])
    unsettled = trajectory.verdict == "inconclusive" and not trajectory.wrong_results
    if unsettled and start.looks and verdict_of(replace(played, request=request)) in ("clear", "answered"):
        ask_back = AskBack.about(next(iter(start.looks)), "a reviewer found the question open", trajectory.answer)
        request = replace(request, ask_backs=(ask_back,))
    recorded = [step for steps in (trajectory.steps, *trajectory.other_paths, trajectory.draft or ()) for step in steps]
    return Task(
        id=trajectory.id,
        kind=kind_of(trajectory),
        episode=replace(start, request=request),
        observe=_World(start, recorded),
        paths=tuple(wanted for wanted, _ in paths),
        verdict=trajectory.verdict,
        demonstration=tuple(trajectory.steps),
        answer=answer_to_teach(trajectory),
    )


@dataclass(frozen=True)
class _World:
    start: Episode
    recorded: Sequence[Step]

    def __call__(self, call: Decision, earlier: Sequence[ToolResult]) -> ToolResult:
        if fault_of(call, self.start.library):
            return replay(call, self.recorded, self.start.looks)
        from tool_runtime.tools.runner import run_tool

        return run_tool(call.tool, call.input, self.start.library, earlier)


def _understood(steps: Sequence[Step], start: Episode) -> tuple[tuple[Wanted, ...], tuple[Check, ...]]:
    """A path's wanted calls, and those of its checks that the question itself asks for.

    The question's own checks come first, so a call on a whole file is one of them if a later call is.
    """
    sound = [
        (step, _leads_followed(step, before) if number else [])
        for number, step in enumerate(steps)
        for before in [replace(start, steps=tuple(steps[:number]))]
        if not fault_of(step, start.looks) and not before.objection(Decision.model_validate(step, from_attributes=True))
    ]
    last_asked = max((number for number, (_, leads) in enumerate(sound) if not leads), default=0)
    passed_on = [value for step in steps for value in step.input.values()]
    helpers = [step for number, step in enumerate(steps, start=1) if f"step {number}" in passed_on]
    wanted: list[Wanted] = []
    asked: list[Check] = []
    for number, (step, leads) in enumerate(sound):
        checks = checks_of(step, start.looks)
        if leads and (number > last_asked or any(check.span for check in checks)):
            wanted += [Wanted(lead.tool, {"media": lead.media, **lead.arguments}, lead.span) for lead in leads]
        elif checks:
            wanted.append(_as_asked(step, checks, start))
            asked += [replace(check, origin="helper" if step in helpers else "asked") for check in checks]
    return tuple(wanted), tuple(asked)


def _leads_followed(step: Step, before: Episode) -> list[Check]:
    """Each cut to the part that this step followed."""
    return [
        replace(lead, span=shared)
        for lead in agenda(before)
        for made in checks_of(step, before.looks)
        if (lead.tool, lead.media) == (made.tool, made.media)
        for part in untried(lead, before.steps, before.looks)
        if (shared := overlap(part, made.extent(before.looks)))
    ]


def _as_asked(step: Step, checks: list[Check], start: Episode) -> Wanted:
    """With its times spelt out, so that a call on a part of the file does not pass for one on all of it."""
    given = {key: value for key, value in step.input.items() if value is not None}
    whole = {"start_s": 0.0, "end_s": max(start.looks[check.media].probe.duration_s for check in checks)}
    return Wanted(step.tool, {**whole, **given})
