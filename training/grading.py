"""An episode's calls against a task's valid paths."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue, ValidationError

from analysis.agenda import open_leads
from analysis.coverage import FILLERS, SLIVER_S, checks_of
from analysis.episode import Episode
from analysis.records import Decision, Step
from analysis.request import Check, Looks, Request
from analysis.verdict import verdict_of
from tool_runtime.spans import overlap
from tool_runtime.tools.calls import STEP
from training.tasks import CallGrade, Grade, Task, Wanted

NAVIGATION = frozenset({"browse", "find_segment", "find_frame", "zoom", "enhance", "detect_objects", "describe"})
ROUNDING_S = 1.0
"""A time is right when it is less than this from the wanted one."""
STEM_CHARS = 4


def grade(task: Task, steps: Sequence[Step], finished: bool = True, request: Request | None = None) -> Grade:
    """`request` is how the product understood the question. Without it, the verdict follows from the true one."""
    states = [replace(task.episode, steps=tuple(steps[:count])) for count in range(len(steps) + 1)]
    errors = [is_error(step, before) for step, before in zip(steps, states, strict=False)]
    owed = [_follows_a_lead(step, before) for step, before in zip(steps, states, strict=False)]
    last = states[-1]
    ending = {
        "finished": finished,
        "stopped_early": finished and any(lead.tool not in NAVIGATION for lead in open_leads(last)),
        "verdict": verdict_of(replace(last, request=request or last.request)) == task.verdict,
    }
    grades = (_against(path, steps, errors, owed, last.looks, ending) for path in task.paths)
    return max(grades, key=_merit)


def is_error(call: Decision | Step, before: Episode) -> bool:
    """Whether a call is malformed or repeated, or names a tool, argument, file, time or step that is not there."""
    if call.tool not in before.tools or any(
        (step.tool, step.input) == (call.tool, call.input) for step in before.steps
    ):
        return True
    try:
        arguments = before.tools[call.tool].arguments.model_validate(call.input)
    except ValidationError:
        return True
    if any(name not in before.looks for name in arguments.media_names + arguments.query_names):
        return True
    probes = [before.looks[name].probe for name in arguments.media_names]
    passed_on = [STEP.fullmatch(str(call.input.get(key))) for key in ("scene", "pose")]
    too_late = any(probe.kind == "video" and (arguments.start_s or 0) > probe.duration_s for probe in probes)
    return too_late or any(step and not 1 <= int(step[1]) <= len(before.steps) for step in passed_on)


def _merit(grade: Grade) -> tuple[int, ...]:
    credits = sum(call.tool + call.input for call in grade.calls)
    return grade.whole, grade.complete, grade.decision + grade.tool + grade.input, credits, -grade.wanted


def _against(
    path: Sequence[Wanted],
    steps: Sequence[Step],
    errors: list[bool],
    owed: list[bool],
    looks: Looks,
    ending: dict[str, bool],
) -> Grade:
    """Free calls earn nothing and spoil nothing: navigation that the path does not list, a lead that the path did
    not foresee, and further checks of the media of an open question."""
    free_tools = NAVIGATION - {wanted.tool for wanted in path}
    opened = {name for wanted in path if _opens(wanted) for name in _names(wanted.input.get("media"))}
    unnamed, unmet = dict(enumerate(path)), dict(enumerate(path))
    calls: list[CallGrade] = []
    wrong: list[Step] = []
    latest, tools_right = -1, True
    for step, error, is_owed in zip(steps, errors, owed, strict=True):
        alike = [] if error else [number for number, wanted in unmet.items() if wanted.tool == step.tool]
        fitting = [number for number in alike if _fits(step, path[number], looks)]
        met = [n for n in fitting if path[n].covers is None][:1] + [n for n in fitting if path[n].covers is not None]
        named = (
            [number for number in met if number in unnamed]
            if met or is_owed
            else [n for n in alike if n in unnamed][:1]
        )
        if not (met or named or error) and (
            is_owed or step.tool in free_tools or _names(step.input["media"]) <= opened
        ):
            calls.append(CallGrade(tool=False, input=False, error=False))
            continue
        place = next((number for number in named if path[number].covers is None), latest)
        in_order, latest = place >= latest, max(place, latest)
        tools_right &= bool(named) and in_order
        calls.append(CallGrade(tool=bool(named) and in_order, input=bool(met) and in_order, error=error))
        wrong += [] if met else [step]
        unmet = {number: wanted for number, wanted in unmet.items() if number not in met}
        unnamed = {number: wanted for number, wanted in unnamed.items() if number not in named}
    paired = len(wrong) == len(unmet) and all(map(_fits, wrong, unmet.values(), [looks] * len(wrong)))
    return Grade(
        calls=tuple(calls),
        wanted=len(path),
        decision=any(step.tool not in free_tools for step in steps) == bool(path),
        tool=tools_right and not unnamed and not ending["stopped_early"],
        input=paired and not any(errors),
        complete=not unmet and not ending["stopped_early"],
        **ending,
    )


def _opens(wanted: Wanted) -> bool:
    return wanted.tool == "detect_anomaly" and wanted.covers is None


def _follows_a_lead(step: Step, before: Episode) -> bool:
    made = checks_of(step, before.looks)
    return any(_touches(check, lead, before.looks) for lead in open_leads(before) for check in made)


def _touches(check: Check, lead: Check, looks: Looks) -> bool:
    same = (check.tool, check.media) == (lead.tool, lead.media)
    return same and overlap(check.extent(looks), lead.extent(looks)) is not None


def _fits(step: Step, wanted: Wanted, looks: Looks) -> bool:
    """Whether the arguments are right, whatever the tool."""
    extents = {check.media: check.extent(looks) for check in checks_of(step, looks)}
    names = _names(wanted.input["media"]) if "media" in wanted.input else set(extents)
    if wanted.covers is None:
        if extents.keys() != names:
            return False
    elif not all(
        name in extents
        and extents[name][0] <= wanted.covers[0] + SLIVER_S
        and extents[name][1] >= min(wanted.covers[1], looks[name].probe.duration_s) - SLIVER_S
        for name in names
    ):
        return False
    for key, value in wanted.input.items():
        if key in ("start_s", "end_s") and isinstance(value, int | float):
            fits = all(
                abs(extents[name][key == "end_s"] - min(value, looks[name].probe.duration_s)) < ROUNDING_S
                for name in names
            )
        elif key == "text":
            fits = _says_the_same(str(step.input.get(key, "")), str(value))
        else:
            fits = key == "media" or step.input.get(key) == value
        if not fits:
            return False
    return True


def _says_the_same(given: str, wanted: str) -> bool:
    """A search has no one right wording, so it is enough to hold most of the wanted words."""
    ours, theirs = (
        {word[:STEM_CHARS] for word in re.findall(r"\w+", text.casefold()) if word not in FILLERS}
        for text in (wanted, given)
    )
    return 2 * len(ours & theirs) > len(ours) or ours == theirs


def _names(media: JsonValue) -> set[str]:
    return set(map(str, media)) if isinstance(media, list) else {str(media)}
