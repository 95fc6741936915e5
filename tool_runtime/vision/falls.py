"""Find people who are on the ground."""

from tool_runtime.footage import Footage
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.fall_words import CLOSE_UP, WHOLE_FRAME
from tool_runtime.vision.findings import findings_in, peak_of
from tool_runtime.vision.moments import moments, suspect_moments
from tool_runtime.vision.people import close_ups, people_at

SUSPECT_MARGIN = 1.5
LOW_SHAPE = 0.8
"""Width over height of a box that could hold someone on the ground."""


def falls_in(footage: Footage) -> Evidence:
    samples = footage.samples
    suspects_s = suspect_moments(samples, WHOLE_FRAME.margins(samples.embeddings), SUSPECT_MARGIN)
    seen = people_at(footage, [*moments(samples), *suspects_s])
    low = [person for people in seen.values() for person in people if person.width_over_height >= LOW_SHAPE]
    scored = sorted(zip(CLOSE_UP.scores(close_ups(footage, low)).tolist(), low, strict=True), key=lambda pair: pair[0])
    best = {person.at_s: (score, person) for score, person in scored}
    timeline = [(at_s, best[at_s][0] if at_s in best else 0.0) for at_s in seen]
    findings = findings_in(timeline, "person down", footage.media.name, footage.span)
    for finding in findings:
        finding.box = whole_pixels(best[finding.at_s][1].box)
    return Evidence(peak_of(timeline), findings, timeline)
