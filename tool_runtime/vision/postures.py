"""One finding for each person, with their joints and what those say about their posture."""

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.models.pose import HIPS, KNEES, SHOULDERS, WRISTS
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.detections import PERSON, detections
from tool_runtime.vision.findings import peak_of
from tool_runtime.vision.moments import moments
from tool_runtime.vision.people import Person
from tool_runtime.vision.poses import keypoints_of
from tool_runtime.vision.tracks import link

SPARSEST_S = 2.0
MOMENTS_WANTED = 30
CAREFULLY_POSED = 30
"""The largest this many people get the slower, better estimate."""
SEEN_SCORE = 0.5
LYING_DEGREES = 60
BENDING_DEGREES = 35
SITTING_DEGREES = 50


def postures_in(footage: Footage) -> Evidence:
    times_s = moments(footage.samples, SPARSEST_S, MOMENTS_WANTED)
    seen = {at_s: found.labelled(PERSON) for at_s, found in detections(footage, times_s).items()}
    findings = [track.finding(footage.media.name) for track in link(seen)]
    people = [Person(finding.at_s, np.array(finding.box, np.float32), finding.score) for finding in findings]
    by_size = sorted(range(len(people)), key=lambda row: -people[row].length_px)
    for rows, careful in ((by_size[:CAREFULLY_POSED], True), (by_size[CAREFULLY_POSED:], False)):
        for row, points in zip(rows, keypoints_of(footage, [people[row] for row in rows], careful), strict=True):
            findings[row].keypoints = [(round(x, 1), round(y, 1), round(score, 3)) for x, y, score in points.tolist()]
            findings[row].reason = posture_of(points)
    timeline = [(at_s, float(found.scores.max(initial=0))) for at_s, found in seen.items()]
    return Evidence(peak_of(timeline), findings, timeline)


def posture_of(keypoints: NDArray[np.float32]) -> str | None:
    """In plain words, as far as the joints are seen. It goes by angles in the picture, so it suits a level camera."""
    seen = keypoints[:, 2] >= SEEN_SCORE
    if not (seen[SHOULDERS].any() and seen[HIPS].any()):
        return None
    shoulders, hips, knees = (keypoints[pair, :2].mean(axis=0) for pair in (SHOULDERS, HIPS, KNEES))
    trunk = _degrees_from_vertical(hips - shoulders)
    thighs = _degrees_from_vertical(knees - hips) if seen[KNEES].any() else None
    if trunk >= LYING_DEGREES and (thighs is None or thighs >= SITTING_DEGREES):
        return "lying"
    if trunk >= BENDING_DEGREES:
        return "bending"
    stance = "upright" if thighs is None else "sitting or crouching" if thighs >= SITTING_DEGREES else "standing"
    raised = (seen[WRISTS] & (keypoints[WRISTS, 1] < shoulders[1])).sum()
    return stance + ("", ", one hand raised", ", both hands raised")[raised]


def _degrees_from_vertical(downward_xy: NDArray[np.float32]) -> float:
    return float(np.degrees(np.arctan2(abs(downward_xy[0]), downward_xy[1])))
