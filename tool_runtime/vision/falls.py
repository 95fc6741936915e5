"""Find falls: notice someone on the ground, then go back to see how fast they got there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.results import Finding
from tool_runtime.spans import Span, merge, overlap
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.descents import Descent, descents_in
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.fall_words import IN_BED, LYING, ON_PURPOSE
from tool_runtime.vision.findings import FOUND_SCORE, peak_of
from tool_runtime.vision.moments import SPARSEST_S, new_moments, suspect_moments
from tool_runtime.vision.people import Person, close_ups, people_at
from tool_runtime.vision.prompts import calibrated

SUSPECT_MARGIN = 0.5
DOWN_MARGIN = 1.3
"""After a drop, this settles that the person is on the ground."""
PLAINLY_DOWN_MARGIN = 2.5
"""Where no drop was seen, it takes this."""
BED_WEIGHT = 2
LOW_SHAPE = 0.7
"""Width over height of a box that could hold someone on the ground."""
FAINT_PERSON_SCORE = 0.4
FALL_DROP = 0.33
FALL_ONTO_BED_DROP = 0.55
DROP_WIDTH = 0.08
TRACE_STEP_S = 0.25
LONG_TRACE_S = 12.0
"""Longer stretches are traced at half the rate."""
BEFORE_S, AFTER_S = 2.0, 1.5
LANDED_AFTER_S = (0.5, 1.5, 2.5)
LIES_TOO_LONG_S = 15.0
"""Someone who stays on the ground this long is reported however gently they went down."""
MERE_LOOK = 0.3
"""The most that looking like someone on the ground scores by itself."""


@dataclass(frozen=True, eq=False)
class Spell:
    """A stretch in which someone seems to be on the ground."""

    span: Span
    upright_s: float | None
    """The last look before it, if there was one."""
    in_whole_frame: bool


def falls_in(footage: Footage) -> Evidence:
    samples = footage.samples
    whole = LYING.margins(samples.embeddings)
    looks_s = sorted({*new_moments(footage), *suspect_moments(samples, whole, PLAINLY_DOWN_MARGIN)})
    low = [p for people in people_at(footage, looks_s).values() for p in people if p.width_over_height >= LOW_SHAPE]
    vectors = close_ups(footage, low)
    close = _held(footage, looks_s, low, _down_margins(vectors))
    margins = np.maximum(whole[samples.rows], close)
    on_ground = list(zip(_ground_margins(vectors).tolist(), low, strict=True))

    scored: list[Finding] = []
    doubt = None
    for spell in _spells(footage, close >= DOWN_MARGIN, whole[samples.rows] >= SUSPECT_MARGIN, looks_s):
        falls = [_fall(footage, descent, spell) for descent in _descents(footage, spell)]
        scored += falls
        if all(fall.score < FOUND_SCORE for fall in falls):
            lying = [(m, person) for m, person in on_ground if spell.span[0] <= person.at_s <= spell.span[1]]
            scored += _lying(footage, spell, lying)
            doubt = doubt or _unexplained(footage, spell, descent_seen=bool(falls))
    scores = dict(
        zip(samples.times_s.tolist(), (MERE_LOOK * calibrated(margins, DOWN_MARGIN, 1)).tolist(), strict=True)
    )
    for finding in sorted(scored, key=lambda finding: finding.score):
        scores[finding.at_s] = max(finding.score, scores.get(finding.at_s, 0.0))
    timeline = sorted(scores.items())
    findings = _distinct([finding for finding in scored if finding.score >= FOUND_SCORE])
    return Evidence(peak_of(timeline), findings, timeline, doubt=None if findings else doubt)


def _down_margins(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(LYING.margins(vectors) - ON_PURPOSE.margins(vectors).clip(min=0), np.float32)


def _ground_margins(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(_down_margins(vectors) - BED_WEIGHT * IN_BED.margins(vectors).clip(min=0), np.float32)


def _held(
    footage: Footage, looks_s: Sequence[float], low: Sequence[Person], margins: NDArray[np.float32]
) -> NDArray[np.float32]:
    """For each sample, the best margin of the latest look."""
    at_looks = np.full(len(looks_s) + 1, -np.inf, np.float32)
    np.maximum.at(at_looks, np.searchsorted(looks_s, [person.at_s for person in low], "right"), margins)
    return at_looks[np.searchsorted(looks_s, footage.samples.times_s, "right")]


def _spells(
    footage: Footage, close_up_down: NDArray[np.bool_], whole_frame_down: NDArray[np.bool_], looks_s: Sequence[float]
) -> list[Spell]:
    times_s, spells = footage.samples.times_s, []
    places = np.flatnonzero(close_up_down | whole_frame_down)
    for run in np.split(places, np.flatnonzero(np.diff(places) > 2) + 1) if places.size else []:
        start_s, end_s = float(times_s[run[0]]), float(times_s[run[-1]])
        earlier_s = times_s[: run[0]].tolist() if whole_frame_down[run[0]] else [s for s in looks_s if s < start_s]
        upright_s = max(earlier_s[-1], start_s - 2 * SPARSEST_S) if earlier_s else None
        spells.append(Spell((start_s, end_s), upright_s, bool(whole_frame_down[run].any())))
    return spells


def _descents(footage: Footage, spell: Spell) -> list[Descent]:
    """Trace the way into the spell, and whatever moves during it: a second person may fall beside the first."""
    samples = footage.samples
    start_s, end_s = spell.span
    busy_s = samples.times_s[(samples.activity > 0) & (samples.times_s > start_s) & (samples.times_s <= end_s)]
    onset = ((start_s if spell.upright_s is None else spell.upright_s) - BEFORE_S, start_s + AFTER_S)
    descents = []
    for first_s, last_s in merge([onset, *((at_s - BEFORE_S, at_s) for at_s in busy_s.tolist())], within_s=1):
        step_s = TRACE_STEP_S * (2 if last_s - first_s > LONG_TRACE_S else 1)
        times_s = np.arange(math.floor(max(first_s, 0) / step_s), math.ceil(last_s / step_s) + 1) * step_s
        descents += descents_in(people_at(footage, times_s, FAINT_PERSON_SCORE))
    return [
        descent
        for descent in descents
        if overlap((descent.start_s, descent.end_s + AFTER_S), footage.span)
        if spell.in_whole_frame or _ends_low(descent)
    ]


def _ends_low(descent: Descent) -> bool:
    return any(descent.seen_by(descent.end_s + later_s).width_over_height >= LOW_SHAPE for later_s in LANDED_AFTER_S)


def _fall(footage: Footage, descent: Descent, spell: Spell) -> Finding:
    """It takes both a fast drop and someone on the ground after it."""
    times_s = footage.snap(descent.end_s + later_s for later_s in LANDED_AFTER_S)
    landed = [replace(descent.seen_by(at_s), at_s=at_s) for at_s in times_s]
    vectors = close_ups(footage, landed)
    samples = footage.index.samples
    nearest = np.abs(samples.times_s[:, None] - times_s).argmin(axis=0)
    close, whole = _down_margins(vectors), _down_margins(samples.embeddings[samples.rows[nearest]])
    margins = np.maximum(close, (close + whole) / 2)
    best = int(margins.argmax())
    needed = FALL_ONTO_BED_DROP if IN_BED.margins(vectors).mean() > 0 else FALL_DROP
    score = min(calibrated(descent.drop, needed, DROP_WIDTH), calibrated(margins[best], DOWN_MARGIN, 1), key=float)
    reason = f"someone drops {descent.drop:.1f} of their own length in a second, and ends up lying"
    return _finding(footage, "fall", float(score), (descent.start_s, spell.span[1]), landed[best], reason)


def _lying(footage: Footage, spell: Spell, sightings: Sequence[tuple[float, Person]]) -> list[Finding]:
    """Someone on the ground with no fall in view: there from the start, or there for long."""
    lasted_s = spell.span[1] - spell.span[0]
    if lasted_s < LIES_TOO_LONG_S:
        sightings = [(margin, person) for margin, person in sightings if person.at_s == footage.samples.times_s[0]]
    if not sightings:
        return []
    margin, person = max(sightings, key=lambda sighting: sighting[0])
    score = float(calibrated(margin, PLAINLY_DOWN_MARGIN, 1))
    return [_finding(footage, "person down", score, spell.span, person, "someone lies on the ground; no fall was seen")]


def _unexplained(footage: Footage, spell: Spell, descent_seen: bool) -> str | None:
    """The whole frame may plainly show someone on the ground whom the detector cannot see."""
    start_s, end_s = spell.span
    if descent_seen and end_s - start_s < LIES_TOO_LONG_S:
        return None
    if _ground_margins(footage.samples.within(spell.span).embeddings).max() < PLAINLY_DOWN_MARGIN:
        return None
    return f"someone may be lying on the ground at {start_s:.1f} s, but could not be made out"


def _finding(footage: Footage, label: str, score: float, span: Span, person: Person, reason: str) -> Finding:
    return Finding(
        label=label,
        score=round(score, 4),
        media=footage.media.name,
        start_s=round(min(span[0], person.at_s), 3),
        end_s=round(max(span[1], person.at_s), 3),
        at_s=person.at_s,
        box=whole_pixels(person.box),
        reason=reason,
    )


def _distinct(findings: list[Finding]) -> list[Finding]:
    """In order of time, less each that repeats a surer one at the same time and place."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: -finding.score):
        if not any(_same(finding, other) for other in kept):
            kept.append(finding)
    return sorted(kept, key=lambda finding: finding.start_s)


def _same(one: Finding, other: Finding) -> bool:
    boxes = np.array([one.box, other.box])
    touching = (boxes[:, :2].max(axis=0) < boxes[:, 2:].min(axis=0)).all()
    return bool(touching and overlap((one.start_s, one.end_s), (other.start_s, other.end_s)))
