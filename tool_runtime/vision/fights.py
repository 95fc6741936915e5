"""Find fights: choose the stretches that could hold one, then judge each two seconds of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.index.plan import shortcuts
from tool_runtime.spans import Span
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.crops import Edges, share_inside
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.fight_signs import Signs, signs_in
from tool_runtime.vision.fight_words import WHOLE_FRAME
from tool_runtime.vision.findings import findings_in, timeline_of
from tool_runtime.vision.moments import SLACK_S, new_moments
from tool_runtime.vision.people import Person, people_at
from tool_runtime.vision.prompts import calibrated
from tool_runtime.vision.shots import shots_in

WINDOW_S = 2.0
WEIGHTS = [0.72, 0.82, 0.51]
BIAS = 1.26
"""Logistic regression on `Signs.features`, from scripts/fit/violence.py."""

SUSPECT_MARGIN = 1.0
"""A whole frame that looks this much like a fight is judged, whoever the detector sees in it."""
ALWAYS_JUDGED = 2
"""So are this many of the most suspect windows."""
ARM_LENGTH = 0.35
"""Two people can reach each other across this share of their height."""
COMPANY_S = 3.0
FAINT_PERSON_SCORE = 0.2
"""People who grapple hide each other."""
SECOND_PERSON_SCORE = 0.7
SURE_PERSON_SCORE = 0.85
PART_OF_SHARE = 0.8
"""A faint box that lies this far inside someone's is taken for a part of them."""
ON_STAGE_SHARE = 0.4
ALONE_PENALTY = 2.5
LONG_S = 6.0
UNSURE_SCORE = 0.46
"""Long footage is judged more strictly, so a near miss there is no all-clear."""
UNJUDGED_CEILING = 0.2
STILL_MARGIN = 4.5


@dataclass(frozen=True, eq=False)
class Judgement:
    at_s: float
    log_odds: float
    box: Edges | None = None
    fighters: Sequence[Person] = ()
    by_still: bool = False


def fights_in(footage: Footage) -> Evidence:
    if footage.probe.kind == "picture":
        return _evidence(footage, [_judge_still(footage, 0.0)], [])
    samples = footage.samples
    margins = WHOLE_FRAME.margins(samples.embeddings)[samples.rows]
    shots = {window: shot for shot in shots_in(footage) for window in windows_in(shot, footage.span)}
    windows = list(shots)
    chosen = {window: _judge(footage, window) for window in _worth_judging(footage, windows, margins)}
    judgements = [_corroborated(footage, window, shots[window], chosen) for window in chosen]
    middles_s = np.array([sum(window) / 2 for window in sorted(set(windows) - set(chosen))])
    calm = UNJUDGED_CEILING * calibrated(np.interp(middles_s, samples.times_s, margins), STILL_MARGIN, 2)
    return _evidence(footage, judgements, timeline_of(middles_s, calm))


def windows_in(shot: Span, span: Span) -> list[Span]:
    """They cover the span's part of the shot, and reach outside a part that is too short to show a fight."""
    start_s, end_s = max(shot[0], span[0]), min(shot[1], span[1])
    if end_s - start_s <= WINDOW_S * 1.25:
        return [_window_at(shot, (start_s + end_s) / 2)]
    starts_s = [start_s + WINDOW_S * step for step in range(math.ceil((end_s - start_s) / WINDOW_S - 0.25))]
    return [_window_at(shot, min(at_s, end_s - WINDOW_S) + WINDOW_S / 2) for at_s in starts_s]


def _window_at(shot: Span, middle_s: float) -> Span:
    start_s = max(shot[0], min(middle_s - WINDOW_S / 2, shot[1] - WINDOW_S))
    return start_s, min(start_s + WINDOW_S, shot[1])


def _worth_judging(footage: Footage, windows: list[Span], margins: NDArray[np.float32]) -> list[Span]:
    """Windows where something moves, and either the frame looks violent or two people are within reach."""
    if not shortcuts():
        return windows
    samples = footage.samples
    starts_s, ends_s = np.array(windows).T
    last = len(samples.times_s) - 1
    firsts = np.searchsorted(samples.times_s, starts_s).clip(max=last)
    lasts = np.searchsorted(samples.times_s, ends_s).clip(max=last)
    moving = np.array([samples.activity[first : last + 1].any() for first, last in zip(firsts, lasts, strict=True)])
    suspicion = np.array([margins[first : last + 1].max() for first, last in zip(firsts, lasts, strict=True)])
    chosen = moving & (suspicion >= SUSPECT_MARGIN)
    chosen[np.lexsort((-suspicion, ~moving))[:ALWAYS_JUDGED]] = True
    if (moving & ~chosen).any():
        for at_s, people in people_at(footage, new_moments(footage)).items():
            if _within_reach([person.box for person in people]) is not None:
                chosen |= moving & (starts_s - COMPANY_S < at_s) & (at_s < ends_s + COMPANY_S)
    return [window for window, take in zip(windows, chosen, strict=True) if take or _posed_pair(footage, window)]


def _within_reach(boxes: Sequence[Edges]) -> Edges | None:
    """A box round all those who could touch someone else."""
    near = []
    for one, other in combinations(boxes, 2):
        gap_px = (np.maximum(one[:2], other[:2]) - np.minimum(one[2:], other[2:])).max()
        if gap_px <= ARM_LENGTH * min(one[3] - one[1], other[3] - other[1]):
            near += [one, other]
    return np.concatenate([np.min(near, axis=0)[:2], np.max(near, axis=0)[2:]]) if near else None


def _posed(footage: Footage, window: Span) -> list[Edges]:
    """The people whom an earlier pose step saw during this window."""
    return [
        np.array(finding.box, np.float32)
        for result in footage.chained
        for finding in result.findings
        if finding.media == footage.media.name and finding.box
        if finding.start_s <= window[1] and window[0] <= finding.end_s
    ]


def _posed_pair(footage: Footage, window: Span) -> bool:
    return len(_posed(footage, window)) >= 2


def _corroborated(footage: Footage, window: Span, shot: Span, judged: Mapping[Span, Judgement]) -> Judgement:
    """A long shot gives many chances of a fluke, so a fight must also show in the next window or half way to it."""
    own = judged[window]
    if own.log_odds < 0 or shot[1] - shot[0] < LONG_S:
        return own
    beside = (other for other in judged if WINDOW_S / 4 <= abs(other[0] - window[0]) <= WINDOW_S + SLACK_S)
    best = max((judged[other].log_odds for other in beside if shot[0] <= other[0] < shot[1]), default=-math.inf)
    for shifted in (_window_at(shot, edge_s) for edge_s in window):
        if abs(shifted[0] - window[0]) >= WINDOW_S / 4 and best < 0:
            best = max(best, _judge(footage, shifted).log_odds)
    return replace(own, log_odds=min(own.log_odds, (own.log_odds + best) / 2))


def _judge(footage: Footage, window: Span) -> Judgement:
    views = [signs_in(footage, window)]
    if (pair := _within_reach(_posed(footage, window))) is not None:
        views.append(signs_in(footage, window, pair))  # the strongest movement may be someone else's
    if not (seen := [signs for signs in views if signs]):
        return _judge_still(footage, footage.snap([sum(window) / 2])[0])
    signs = max(seen, key=_log_odds)
    log_odds = _log_odds(signs)
    if log_odds < 0:
        return Judgement(signs.at_s, log_odds)
    penalty = ALONE_PENALTY * _no_opponent(footage, signs, window)
    return Judgement(signs.at_s, log_odds - penalty, signs.box, _on_stage(footage, signs.at_s, signs.stage))


def _no_opponent(footage: Footage, signs: Signs, window: Span) -> bool:
    """Nobody is there, or plainly just one person. A tangle that the detector is unsure of is neither."""
    surest = []
    for at_s in (signs.at_s, window[0] + WINDOW_S / 8, window[1] - WINDOW_S / 8):
        if people := _on_stage(footage, at_s, signs.stage):
            first, *others = sorted(people, key=lambda person: -person.score)
            if any(other.score >= SECOND_PERSON_SCORE or _beside(first, other) for other in others):
                return False
            surest.append(first.score)
    return not surest or sum(score >= SURE_PERSON_SCORE for score in surest) >= 2


def _beside(person: Person, other: Person) -> bool:
    part_of = share_inside(other.box[None], person.box)[0] >= PART_OF_SHARE
    return not part_of and _within_reach([person.box, other.box]) is not None


def _log_odds(signs: Signs) -> float:
    return float(np.dot(WEIGHTS, signs.features())) + BIAS


def _on_stage(footage: Footage, at_s: float, stage: Edges) -> list[Person]:
    people = [person for found in people_at(footage, [at_s], FAINT_PERSON_SCORE).values() for person in found]
    return [person for person in people if share_inside(person.box[None], stage)[0] >= ON_STAGE_SHARE]


def _judge_still(footage: Footage, at_s: float) -> Judgement:
    """With no movement to go by, it takes two people within reach and a picture that is plainly violent."""
    people = [person for found in people_at(footage, [at_s], FAINT_PERSON_SCORE).values() for person in found]
    pair = _within_reach([person.box for person in people])
    vectors = np.array(list(footage.embeddings([at_s]).values()), np.float32)
    margin = float(WHOLE_FRAME.margins(vectors).max()) if vectors.size else -math.inf
    fighters = [] if pair is None else [person for person in people if share_inside(person.box[None], pair)[0] > 0.9]
    return Judgement(at_s, margin - STILL_MARGIN - ALONE_PENALTY * (pair is None), pair, fighters, by_still=True)


def _evidence(footage: Footage, judgements: Sequence[Judgement], calm: list[tuple[float, float]]) -> Evidence:
    start_s, end_s = footage.span
    by_time = {min(max(judgement.at_s, start_s), end_s): judgement for judgement in judgements}
    timeline = sorted(calm + timeline_of(by_time, calibrated([j.log_odds for j in by_time.values()], 0, 1.5)))
    findings = findings_in(timeline, "fight", footage.media.name, footage.span, hold_score=0.4)
    for finding in findings:
        judgement = by_time[finding.at_s]
        finding.box = None if judgement.box is None else whole_pixels(judgement.box)
        finding.boxes = [whole_pixels(person.box) for person in judgement.fighters if person.score >= 0.5] or None
    at_s, peak = max(timeline, key=lambda point: point[1])
    unsure = not findings and peak >= UNSURE_SCORE and footage.probe.duration_s >= LONG_S
    doubt = f"there may be a scuffle at {at_s:.1f} s" if unsure else None
    jerky = footage.probe.kind == "video" and any(j.by_still and j.box is not None for j in judgements)
    if jerky and not findings:
        doubt = doubt or "people stand close, and there are too few frames a second to judge their movement"
    return Evidence(peak, findings, timeline, doubt=doubt)
