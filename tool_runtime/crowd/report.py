"""Counts as evidence: the peak, and a timeline of each count as a share of it."""

import numpy as np

from tool_runtime.crowd.curve import counts_in, held
from tool_runtime.crowd.dense import Count
from tool_runtime.crowd.people import SURE_CHANCE
from tool_runtime.footage import Footage
from tool_runtime.results import Finding
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.findings import FOUND_SCORE

BOXED_CHANCE = 0.4


def evidence_of(footage: Footage) -> Evidence:
    counts, uncounted = counts_in(footage)
    if not counts:
        return Evidence(0.0, doubt="no frame could be decoded")
    at_s, peak = max(counts.items(), key=lambda moment: moment[1].number)
    best_chance = max(float(count.people.chances.max(initial=0)) for count in counts.values())
    score = float(np.interp(best_chance, (0, SURE_CHANCE, 1), (0, FOUND_SCORE, 1)))
    curve = held({at_s: count.number for at_s, count in counts.items()}, footage.samples)
    timeline = [(at_s, number / max(peak.number, 1)) for at_s, number in curve]
    if not peak.number:
        return Evidence(score, timeline=timeline)
    score = max(score, FOUND_SCORE)
    remark = f"only {len(counts)} of {len(counts) + uncounted} moments were counted, so the true peak may be higher"
    return Evidence(score, [_finding(footage, at_s, peak, score)], timeline, remark=remark if uncounted else None)


def _finding(footage: Footage, at_s: float, peak: Count, score: float) -> Finding:
    people = peak.people.likeliest(peak.number)
    boxes = people.boxes_xyxy_norm[people.chances >= BOXED_CHANCE] * ((footage.probe.width, footage.probe.height) * 2)
    return Finding(
        label="people",
        score=round(score, 4),
        media=footage.media.name,
        start_s=at_s,
        end_s=at_s,
        at_s=at_s,
        boxes=[whole_pixels(box) for box in boxes],
        count=peak.number,
        reason="an estimate, as some hide others" if peak.looks else None,
    )
