"""From a timeline of scores to findings over spans."""

from collections.abc import Iterable

import numpy as np

from tool_runtime.results import Finding
from tool_runtime.spans import Span

Timeline = list[tuple[float, float]]
"""Seconds paired with scores, in order."""

FOUND_SCORE = 0.5
JOIN_S = 4.0
REACH_S = 1.0
"""A finding extends at most this far past its first and last high score, so that it never spreads over a gap."""


def timeline_of(times_s: Iterable[float], scores: Iterable[float]) -> Timeline:
    return sorted((float(at_s), float(score)) for at_s, score in zip(times_s, scores, strict=True))


def peak_of(timeline: Timeline) -> float:
    return max((score for _, score in timeline), default=0.0)


def findings_in(
    timeline: Timeline, label: str, media: str, span: Span, join_s: float = JOIN_S, hold_score: float = FOUND_SCORE
) -> list[Finding]:
    """A finding for each run of high scores, in order of time, with its peak as `at_s`.

    A run must reach `FOUND_SCORE`, and lasts while it comes back to `hold_score` within `join_s`.
    Its ends lie halfway to the low scores on either side.
    """
    times_s, scores = np.array(timeline, float).reshape(-1, 2).T
    high = np.flatnonzero(scores >= hold_score)
    edges_s = np.concatenate([span[:1], (times_s[1:] + times_s[:-1]) / 2, span[1:]])
    findings = []
    for run in np.split(high, np.flatnonzero(np.diff(times_s[high]) > join_s) + 1):
        if not run.size or scores[run].max() < FOUND_SCORE:
            continue
        first, last, peak = run[0], run[-1], run[scores[run].argmax()]
        start_s = np.clip(edges_s[first], times_s[first] - REACH_S, times_s[first])
        end_s = np.clip(edges_s[last + 1], times_s[last], times_s[last] + REACH_S)
        findings.append(
            Finding(
                label=label,
                score=round(float(scores[peak]), 4),
                media=media,
                start_s=round(float(start_s), 3),
                end_s=round(float(end_s), 3),
                at_s=float(times_s[peak]),
            )
        )
    return findings
