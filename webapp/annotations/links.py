"""How steps build on each other: by naming a step, as in "step 2", or by following a lead that it opened."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from analysis.agenda import agenda
from analysis.coverage import attempts
from analysis.episode import Episode
from analysis.records import Step
from analysis.request import Check
from tool_runtime.spans import overlap
from webapp.annotations.sheet import Line

MENTION = re.compile(r"\b([Ss]tep) (\d{1,4})\b")
REMOVED = "[a removed step]"
FREE_TEXT = ("media", "query", "text")


def taken_from(line: Line) -> dict[str, int]:
    """The arguments that take another step's result, each with that step's number."""
    values = {name: value for name, value in line.input.items() if name not in FREE_TEXT and isinstance(value, str)}
    return {name: int(found[2]) for name, value in values.items() if (found := MENTION.fullmatch(value))}


def leads_of(step: Step, episode: Episode) -> list[Check]:
    return [check for check in agenda(replace(episode, steps=(step,))) if check.origin == "lead"]


def follows(step: Step, checks: Iterable[Check], episode: Episode) -> bool:
    return any(
        overlap(span, check.extent(episode.looks))
        for check in checks
        for _, span in attempts(check, [step], episode.looks)
    )


def dependents(lines: Sequence[Line], episode: Episode, number: int) -> list[Line]:
    """The later lines that build on step `number`, however indirectly. A lead counts only if nothing else owed it."""
    owed = [check for check in agenda(episode) if check.origin != "lead"]
    owed += [lead for step in episode.steps[: number - 1] for lead in leads_of(step, episode)]
    affected, leads = {number}, leads_of(episode.steps[number - 1], episode)
    for later, (line, step) in enumerate(zip(lines[number:], episode.steps[number:], strict=True), start=number + 1):
        named = {*taken_from(line).values(), *(int(found[2]) for found in MENTION.finditer(line.thought))}
        if named & affected or (follows(step, leads, episode) and not follows(step, owed, episode)):
            affected.add(later)
        (leads if later in affected else owed).extend(leads_of(step, episode))
    return [lines[later - 1] for later in sorted(affected - {number})]


def mark_stale(lines: Iterable[Line]) -> None:
    for line in lines:
        line.stale, line.accepted = True, False


def renumber(before: Sequence[Line], after: Sequence[Line]) -> None:
    """Keep each mention on its step. A call loses an argument whose step is gone, or now comes later."""
    places = {id(line): number for number, line in enumerate(after, start=1)}
    moved = {number: places.get(id(line)) for number, line in enumerate(before, start=1)}

    def mention(found: re.Match[str]) -> str:
        number = moved.get(int(found[2]), int(found[2]))
        return f"{found[1]} {number}" if number else REMOVED

    for place, line in enumerate(after, start=1):
        line.thought = MENTION.sub(mention, line.thought)
        for name, number in taken_from(line).items():
            if (now := moved.get(number)) and now < place:
                line.input[name] = f"step {now}"
            else:
                del line.input[name]
                mark_stale([line])
