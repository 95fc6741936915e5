"""What keeps a sheet from being submitted. A dataset must not teach a broken call or a contradiction."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analysis.records import Decision
from training.datasets.replay import fault_of
from webapp.annotations.desk import Desk
from webapp.annotations.diff import diff
from webapp.annotations.links import REMOVED
from webapp.annotations.sheet import Line


class Fault(NamedTuple):
    path: int
    step: int
    what: str


def obstacles(desk: Desk) -> Iterator[str]:
    if desk.item.request is None:
        yield "The question is still being read."
    if desk.item.drafting is not None:
        yield "The policy is still drafting."
    for path, number, fault in faults(desk):
        yield f"Step {number}{f' of path {path + 1}' if path else ''} {fault}."
    for index, lines in enumerate(desk.sheet.paths):
        if any(_alike(lines, other) for other in desk.sheet.paths[:index]):
            yield f"Path {index + 1} makes the same calls as an earlier one: change it or drop it."
    if desk.verdict is None:
        yield "Set the true verdict, since you doubt what the tools found."
    elif desk.verdict == "incident" and not desk.events:
        yield "An incident needs an event: mark when it happens."
    elif desk.verdict != "incident" and desk.events:
        yield f"A verdict of {desk.verdict} cannot have events: remove them, or call it an incident."
    if len({score is None for score in desk.sheet.scores.model_dump().values()}) > 1:
        yield "Give all three scores, or none."


def faults(desk: Desk) -> Iterator[Fault]:
    for path, lines in enumerate(desk.sheet.paths):
        for number, line in enumerate(lines, start=1):
            if fault := _fault_of(desk, line, lines[: number - 1]):
                yield Fault(path, number, fault)


def _fault_of(desk: Desk, line: Line, before: Sequence[Line]) -> str:
    if desk.is_running(line):
        return "is still running"
    if line.stale:
        return "is stale: accept, change or delete it"
    call = Decision.model_validate(line, from_attributes=True)
    if fault_of(call, desk.looks):
        return "is not a valid call: change or delete it"
    if desk.episode(before).objection(call):
        return "repeats an earlier call: change or delete it"
    if not line.thought or REMOVED in line.thought:
        return "needs its thought rewritten"
    return ""


def _alike(lines: Sequence[Line], other: Sequence[Line]) -> bool:
    return all(change.kind in ("same", "reworded") for change in diff(other, lines))
