"""The policy that needs no language model: it works through the agenda."""

import math
from dataclasses import replace

from pydantic import JsonValue

from analysis.agenda import agenda
from analysis.coverage import attempts, checks_of, untried
from analysis.episode import Episode
from analysis.questions.intents import warm_up
from analysis.records import Decision
from analysis.report import report
from analysis.request import Check
from analysis.turns import render_answer, render_call
from analysis.wording import listing, place, sentence
from tool_runtime.spans import Span, merge

BEFORE_S, AFTER_S = 5.0, 10.0
"""How far a lead reaches round its finding: a weapon is drawn before a fight, and people lie still after it."""
MOST_CALLS = 4
"""For one tool on one file. Beyond it, neighbouring leads share a call."""
NEARLY_ALL = 0.8
CHAINS = {"detect_anomaly": ("scene", "recognize_scene"), "detect_violence": ("pose", "estimate_pose")}


class Playbook:
    name = "playbook"

    def warm_up(self) -> None:
        warm_up()

    def write(self, episode: Episode) -> str:
        pending = [
            check
            for check in agenda(episode)
            if check.tool in episode.tools and untried(check, episode.steps, episode.looks)
        ]
        if not pending:
            return render_answer(report(episode, self.name).answer)
        first = pending[0]
        alike = [check for check in pending if (check.tool, check.arguments) == (first.tool, first.arguments)]
        if first.origin in ("asked", "helper"):
            return render_call(_as_asked(alike, episode))
        searches = len({(check.tool, check.media) for check in pending})
        return render_call(_follow(alike, episode, calls_each=episode.steps_left // searches))


def _as_asked(alike: list[Check], episode: Episode) -> Decision:
    """One call for every file that the question asks the same of."""
    first = alike[0]
    files = [check.media for check in alike if (check.origin, check.span) == (first.origin, first.span)]
    reasons = [check.why for check in alike if check.origin in ("hint", "lead") and check.media in files]
    return _decision(first, files, reasons[0] if reasons else first.why, episode)


def _follow(alike: list[Check], episode: Episode, calls_each: int) -> Decision:
    """One call for a hint or lead, widened as far as the steps that are left demand."""
    first = alike[0]
    files = list(dict.fromkeys(check.media for check in alike))
    if calls_each < 2 and len(files) > 1:
        return _decision(replace(first, span=None), files, first.why, episode)

    duration_s = episode.looks[first.media].probe.duration_s
    padded = merge(
        (max(0, math.floor(start_s - BEFORE_S)), min(duration_s, math.ceil(end_s + AFTER_S)))
        for check in alike
        if check.media == first.media
        for start_s, end_s in untried(check, episode.steps, episode.looks)
    )
    calls = min(calls_each, MOST_CALLS - len(attempts(first, episode.steps, episode.looks)))
    start_s = untried(first, episode.steps, episode.looks)[0][0]
    window = next(span for span in _at_most(calls, padded) if span[1] >= start_s)
    whole = window[1] - window[0] >= NEARLY_ALL * duration_s
    return _decision(replace(first, span=None if whole else window), [first.media], first.why, episode)


def _at_most(count: int, spans: list[Span]) -> list[Span]:
    """Join the spans that lie closest, until there are `count` or just one."""
    breaks = sorted(range(1, len(spans)), key=lambda index: spans[index - 1][1] - spans[index][0])
    starts = [0, *sorted(breaks[: max(0, count - 1)])]
    return [
        (spans[start][0], spans[stop - 1][1]) for start, stop in zip(starts, [*starts[1:], len(spans)], strict=True)
    ]


def _decision(check: Check, files: list[str], why: str, episode: Episode) -> Decision:
    files = list(dict.fromkeys(files))
    arguments: dict[str, JsonValue] = {"media": files[0] if len(files) == 1 else list(files)}
    if check.span:
        arguments |= {"start_s": _tidy(check.span[0]), "end_s": _tidy(check.span[1])}
    arguments |= _chained(check.tool, files, episode) | dict(check.arguments)
    sought = f'"{check.arguments["text"]}"' if "text" in check.arguments else episode.subject(check.tool)
    thought = sentence(f"{why}, so I check {place(listing(files, most=3), check.span)} for {sought}")
    return Decision(thought=thought, tool=check.tool, input=arguments)


def _chained(tool: str, files: list[str], episode: Episode) -> dict[str, JsonValue]:
    """The latest result that this tool can build on."""
    if tool not in CHAINS or CHAINS[tool][0] not in episode.tools[tool].arguments.model_fields:
        return {}
    argument, source = CHAINS[tool]
    for number, step in reversed(list(enumerate(episode.steps, start=1))):
        seen = {check.media for check in checks_of(step, episode.looks)}
        if step.tool == source and step.result.status == "found" and seen.issuperset(files):
            return {argument: f"step {number}"}
    return {}


def _tidy(time_s: float) -> float:
    return int(time_s) if time_s == int(time_s) else time_s
