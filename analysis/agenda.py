"""Every check that an episode owes: what was asked, what the first look suspects, and the leads that findings open."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from analysis.coverage import attempts, untried
from analysis.request import HAZARD_TOOLS, Check
from tool_runtime.spans import Span, merge
from tool_runtime.tools.leads import reach

if TYPE_CHECKING:
    from analysis.episode import Episode

BEFORE_S, AFTER_S = 5.0, 10.0
"""How far a lead reaches round its finding: a weapon is drawn before a fight, and people lie still after it."""
MOST_CALLS = 4
"""For one tool on one file. Beyond it, neighbouring leads share a call."""
NEARLY_ALL = 0.8


def agenda(episode: "Episode") -> list[Check]:
    """Done or not, most pressing first."""
    return [*episode.request.checks, *hints_and_leads(episode)]


def hints_and_leads(episode: "Episode") -> list[Check]:
    hazards_first = sorted(_leads(episode), key=lambda lead: lead.tool not in HAZARD_TOOLS.values())
    return [*_hints(episode), *hazards_first]


def open_leads(episode: "Episode") -> list[Check]:
    """The calls that would follow every hint and lead not yet tried, most pressing first.

    Each is padded to whole seconds, and widened as far as the steps that are left demand. None depends on how the
    question was understood, so a prompt may show them.
    """
    searches: dict[tuple[str, str, str], tuple[Check, list[Span]]] = {}
    for check in hints_and_leads(episode):
        if check.tool in episode.tools and (left := untried(check, episode.steps, episode.looks)):
            searches.setdefault((check.tool, check.media, str(check.arguments)), (check, []))[1].extend(left)
    return [
        replace(check, span=window)
        for check, left in searches.values()
        for window in _windows(check, left, episode.steps_left // len(searches), episode)
    ]


def _windows(check: Check, left: list[Span], calls: int, episode: "Episode") -> Iterator[Span | None]:
    """The one that holds the most pressing part comes first."""
    duration_s = episode.looks[check.media].probe.duration_s
    padded = merge(
        (max(0, math.floor(start_s - BEFORE_S)), math.ceil(min(duration_s, end_s + AFTER_S))) for start_s, end_s in left
    )
    windows = _at_most(min(calls, MOST_CALLS - len(attempts(check, episode.steps, episode.looks))), padded)
    for start_s, end_s in sorted(windows, key=lambda window: not window[0] <= left[0][0] <= window[1]):
        yield None if end_s - start_s >= NEARLY_ALL * duration_s else (start_s, end_s)


def _at_most(count: int, spans: list[Span]) -> list[Span]:
    """Join the spans that lie closest, until there are `count` or just one."""
    breaks = sorted(range(1, len(spans)), key=lambda index: spans[index - 1][1] - spans[index][0])
    starts = [0, *sorted(breaks[: max(0, count - 1)])]
    return [
        (spans[start][0], spans[stop - 1][1]) for start, stop in zip(starts, [*starts[1:], len(spans)], strict=True)
    ]


def _hints(episode: "Episode") -> Iterator[Check]:
    hints = [(hint, name) for name, look in episode.looks.items() for hint in look.hints]
    for hint, name in sorted(hints, key=lambda pair: -pair[0].score):
        span = reach((hint.start_s, hint.end_s), episode.looks[name].probe.duration_s)
        yield Check(HAZARD_TOOLS[hint.hazard], name, span, origin="hint", why="the first look gave a hint")


def _leads(episode: "Episode") -> Iterator[Check]:
    for number, step in enumerate(episode.steps, start=1):
        findings = [finding for finding in step.result.findings if finding.media in episode.looks]
        leads = episode.tools[step.tool].leads if step.tool in episode.tools else ()
        for index, finding in enumerate(findings):
            span, why = (finding.start_s, finding.end_s), f"step {number} found {finding.label}"
            if step.tool != "find_segment":
                reached = reach(span, episode.looks[finding.media].probe.duration_s)
                yield from (Check(tool, finding.media, reached, origin="lead", why=why) for tool in leads)
            elif index == 0 and "find_frame" in episode.tools:
                yield Check("find_frame", finding.media, span, {"text": str(step.input.get("text"))}, "lead", why)
