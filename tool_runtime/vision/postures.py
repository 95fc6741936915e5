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
from tool_runtime.vision.tracks import Track, link

SPARSEST_S = 2.0
MOMENTS_WANTED = 30
CAREFULLY_POSED = 30
"""The largest this many people get the slower, better estimate."""
SEEN_SCORE = 0.5
LYING_DEGREES = 60
BENDING_DEGREES = 35
SITTING_DEGREES = 50
STANDING_PACE, WALKING_PACE = 0.05, 0.2
"""In the person's own heights a second. A stroll across the picture is about 0.6."""
PACE_WITHIN_S = 2.5


def postures_in(footage: Footage) -> Evidence:
    times_s = moments(footage.samples, SPARSEST_S, MOMENTS_WANTED)
    seen = {at_s: found.labelled(PERSON) for at_s, found in detections(footage, times_s).items()}
    tracks = link(seen)
    findings = [track.finding(footage.media.name) for track in tracks]
    people = [Person(finding.at_s, np.array(finding.box, np.float32), finding.score) for finding in findings]
    by_size = sorted(range(len(people)), key=lambda row: -people[row].length_px)
    for rows, careful in ((by_size[:CAREFULLY_POSED], True), (by_size[CAREFULLY_POSED:], False)):
        for row, points in zip(rows, keypoints_of(footage, [people[row] for row in rows], careful), strict=True):
            findings[row].keypoints = [(round(x, 1), round(y, 1), round(score, 3)) for x, y, score in points.tolist()]
            pace = 0.0 if _is_still(footage, findings[row].at_s) else _pace(tracks[row])
            findings[row].reason = posture_of(points, pace)
    timeline = [(at_s, float(found.scores.max(initial=0))) for at_s, found in seen.items()]
    return Evidence(peak_of(timeline), findings, timeline)


def _is_still(footage: Footage, at_s: float) -> bool:
    """Nothing in the picture changes just after this moment, so the detector was not asked again."""
    after = footage.samples.activity[footage.samples.times_s > at_s][:1]
    return bool(after.size and not after.any())


def _pace(track: Track) -> float | None:
    """How fast the box moves or grows round the key frame. One sighting cannot tell."""
    best = track.best
    others = [other for other in track.sightings if 0 < abs(other.at_s - best.at_s) <= PACE_WITHIN_S]
    if not others:
        return None
    nearest = min(others, key=lambda other: abs(other.at_s - best.at_s))
    left, top, right, bottom = np.subtract(nearest.box, best.box).tolist()
    shift_px = float(np.hypot((left + right) / 2, max(abs(top), abs(bottom))))
    return shift_px / max(best.box[3] - best.box[1], 1) / abs(nearest.at_s - best.at_s)


def posture_of(keypoints: NDArray[np.float32], pace: float | None) -> str | None:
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
    stance = "upright"
    if thighs is not None and thighs >= SITTING_DEGREES:
        stance = "sitting or crouching"
    elif thighs is not None and pace is not None:
        stance = "walking or running" if pace >= WALKING_PACE else "standing" if pace <= STANDING_PACE else stance
    raised = (seen[WRISTS] & (keypoints[WRISTS, 1] < shoulders[1])).sum()
    return stance + ("", ", one hand raised", ", both hands raised")[raised]


def _degrees_from_vertical(downward_xy: NDArray[np.float32]) -> float:
    return float(np.degrees(np.arctan2(abs(downward_xy[0]), downward_xy[1])))
