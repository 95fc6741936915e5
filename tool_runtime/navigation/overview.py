"""A whole span at a glance: where things move, and a contact sheet with what each frame holds."""

from collections import Counter

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.models.detections import Detections
from tool_runtime.navigation.match import fits
from tool_runtime.navigation.query import Query
from tool_runtime.results import Finding, PictureRef
from tool_runtime.spans import Span, merge
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.detections import detections
from tool_runtime.vision.findings import JOIN_S, timeline_of

SHEET_MOMENTS = 9
MOST_LISTED = 4
SURE_CONFIDENCE = 0.8
SAME_VIEW_COSINE = 0.95
"""A change that is too slow to show between two samples adds up in the embeddings."""
INTEREST_WEIGHT = 3.0
"""The most interesting frame counts as this much further from those already chosen than it is."""


def overview(footage: Footage, text: str | None) -> Evidence:
    times_s = key_moments(footage, text, SHEET_MOMENTS)
    seen = "; ".join(f"{at_s:.1f} s: {_contents(found)}" for at_s, found in detections(footage, times_s).items())
    caption = f'Frames most like "{text}", whether or not they show it' if text else "Overview"
    return Evidence(
        1.0,
        _movements(footage) or [_finding(footage, "still picture", footage.span, times_s[0])],
        timeline_of(footage.samples.times_s, footage.samples.activity),
        pictures=[PictureRef(media=footage.media.name, times_s=times_s, caption=caption)],
        remark=f"frames of {footage.media.name}, with what the detector sees. {seen}",
    )


def key_moments(footage: Footage, text: str | None, count: int) -> list[float]:
    """Moments spread over the span, drawn to those that fit the words or, without words, to those that move."""
    samples = footage.samples
    times_s = samples.times_s.clip(*footage.span)
    interest = fits(samples.embeddings, Query.of(text))[samples.rows] if text else np.sqrt(samples.activity)
    weights = 1 + INTEREST_WEIGHT * (interest - interest.min()) / (np.ptp(interest) or 1)
    chosen = [float(times_s[weights.argmax()])]
    while len(chosen) < min(count, len(times_s)):
        apart_s = np.abs(times_s[:, None] - np.array(chosen)).min(axis=1)
        chosen.append(float(times_s[(np.sqrt(apart_s) * weights).argmax()]))
    return footage.snap(chosen)


def _movements(footage: Footage) -> list[Finding]:
    times_s, activity = footage.samples.times_s.clip(*footage.span), footage.samples.activity
    vectors = footage.samples.embeddings[footage.samples.rows]
    jumps = np.append(False, (vectors[1:] * vectors[:-1]).sum(axis=1) < SAME_VIEW_COSINE)
    moving = np.flatnonzero((activity > 0) | jumps)
    spans = merge(zip(times_s[np.maximum(moving - 1, 0)].tolist(), times_s[moving].tolist(), strict=True), JOIN_S)
    return [
        _finding(footage, "movement", span, float(times_s[inside][activity[inside].argmax()]))
        for span in spans
        for inside in [(times_s >= span[0]) & (times_s <= span[1])]
    ]


def _finding(footage: Footage, label: str, span: Span, at_s: float) -> Finding:
    start_s, end_s = round(span[0], 3), round(span[1], 3)
    return Finding(label=label, score=1.0, media=footage.media.name, start_s=start_s, end_s=end_s, at_s=at_s)


def _contents(found: Detections) -> str:
    counts = Counter(found.above(SURE_CONFIDENCE).labels).most_common(MOST_LISTED)
    return ", ".join(label if count == 1 else f"{label} x{count}" for label, count in counts) or "nothing recognised"
