"""Find objects: by the detector's own labels, by a close look at its boxes, or by open-vocabulary search."""

from collections.abc import Sequence

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.models.detector import detector
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.detections import detections
from tool_runtime.vision.findings import FOUND_SCORE, findings_in, peak_of
from tool_runtime.vision.grounded import grounded
from tool_runtime.vision.moments import moments
from tool_runtime.vision.people import embed_parts
from tool_runtime.vision.phrases import exact_labels, wider_labels
from tool_runtime.vision.prompts import calibrated, logits
from tool_runtime.vision.tracks import link

SPARSEST_S = 2.0
MOMENTS_WANTED = 30
SURE_CONFIDENCE = 0.75
"""The detector's confidence that becomes a score of 0.5."""
DESCRIBED_MARGIN = 0.0
"""A description must fit a close-up this much better than the bare label does."""
SEARCHED_FRAMES = 4


def objects_in(footage: Footage, phrases: Sequence[str]) -> Evidence:
    """Everything that the detector knows, where there are no phrases. Findings come surest first."""
    known = detector().labels
    parts = [_sought(footage, phrase, known) for phrase in phrases] or [_tracked(footage, known)]
    timeline: dict[float, float] = {}
    for part in parts:
        timeline |= {at_s: max(score, timeline.get(at_s, 0.0)) for at_s, score in part.timeline}
    findings = sorted((finding for part in parts for finding in part.findings), key=lambda finding: -finding.score)
    doubt = next((part.doubt for part in parts if part.doubt), None)
    return Evidence(max(part.score for part in parts), findings, sorted(timeline.items()), doubt=doubt)


def _sought(footage: Footage, phrase: str, known: Sequence[str]) -> Evidence:
    if labels := exact_labels(phrase, known):
        return _tracked(footage, labels)
    if labels := wider_labels(phrase, known):
        return _described(footage, phrase, labels)
    return _searched(footage, phrase)


def _tracked(footage: Footage, labels: Sequence[str]) -> Evidence:
    times_s = moments(footage.samples, SPARSEST_S, MOMENTS_WANTED)
    seen = {at_s: found.labelled(*labels) for at_s, found in detections(footage, times_s).items()}
    findings = [track.finding(footage.media.name) for track in link(seen)]
    for finding in findings:
        finding.score = _score(finding.score)
    timeline = [(at_s, _score(found.scores.max(initial=0))) for at_s, found in seen.items()]
    return Evidence(peak_of(timeline), [finding for finding in findings if finding.score >= FOUND_SCORE], timeline)


def _score(confidence: float) -> float:
    return round(float(np.interp(confidence, (0, SURE_CONFIDENCE, 1), (0, FOUND_SCORE, 1))), 4)


def _described(footage: Footage, phrase: str, labels: Sequence[str]) -> Evidence:
    """The subjects with those labels whose best view fits the phrase."""
    subjects = _tracked(footage, labels).findings
    if not subjects:
        return Evidence(0.0)
    vectors = embed_parts(footage, [(subject.at_s, np.array(subject.box, np.float32)) for subject in subjects])
    fits = logits(vectors, [f"a photo of a {words}." for words in (phrase, *labels)])
    scores = calibrated(fits[:, 0] - fits[:, 1:].max(axis=1), DESCRIBED_MARGIN, 1.0)
    for subject, score in zip(subjects, scores.tolist(), strict=True):
        subject.label, subject.score = phrase, round(min(subject.score, score), 4)
    timeline = sorted((subject.at_s, subject.score) for subject in subjects)
    return Evidence(peak_of(timeline), [subject for subject in subjects if subject.score >= FOUND_SCORE], timeline)


def _searched(footage: Footage, phrase: str) -> Evidence:
    """Search the few frames that fit the phrase best as a whole."""
    samples = footage.samples
    likeliest = np.argsort(-logits(samples.embeddings, [f"a photo of a {phrase}."])[:, 0])[:SEARCHED_FRAMES]
    times_s = [float(samples.times_s[samples.rows == row][0]) for row in likeliest]
    found = {spotted.at_s: spotted for spotted in grounded(footage, times_s, [phrase])}
    timeline = [(at_s, spotted.score) for at_s, spotted in found.items()]
    findings = findings_in(timeline, phrase, footage.media.name, footage.span)
    for finding in findings:
        finding.box = found[finding.at_s].box
    partly = len(samples.embeddings) > SEARCHED_FRAMES
    doubt = f"only the {SEARCHED_FRAMES} likeliest frames were searched closely for {phrase}" if partly else None
    return Evidence(peak_of(timeline), findings, timeline, doubt=doubt)
