"""A close look at one frame for what a query names."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.models.detections import Detections
from tool_runtime.models.detector import detector
from tool_runtime.navigation.match import scores
from tool_runtime.navigation.query import Query
from tool_runtime.results import Box
from tool_runtime.vision.crops import square_around
from tool_runtime.vision.detections import detections, whole_pixels
from tool_runtime.vision.findings import FOUND_SCORE
from tool_runtime.vision.people import embed_parts
from tool_runtime.vision.phrases import exact_labels
from tool_runtime.vision.regions import Region, area, around

LEAST_CONFIDENCE = 0.4
SURE_CONFIDENCE = 0.9
"""For a bare label such as "person", a detection this sure needs no second opinion."""
MOST_SUBJECTS = 8
SUBJECT_MARGIN = 1.1
ABOUT_AS_WELL = 0.8
"""Of subjects that score this share of the best, the largest wins, since a neighbour can fill a small one's view."""
TILES: list[Region] = [(x, y, x + 0.6, y + 0.6) for x, y in product((0.0, 0.4), repeat=2)]
SMALL_CHANGE_AREA = 0.2
CHANGE_MARGIN = 1.3
LEAST_CHANGE_SIDE = 0.15


@dataclass(frozen=True)
class Look:
    at_s: float
    score: float
    box: Box | None = None
    is_tight: bool = False
    """Whether the box is the detector's, and not just the part of the frame to look in."""

    @property
    def found(self) -> bool:
        return self.score >= FOUND_SCORE


def look_at(footage: Footage, query: Query, at_s: float, whole_score: float) -> Look:
    """The detector's subjects where it knows the kind; otherwise parts of the frame. Failing those, the whole."""
    known = detector().labels
    subjects = _subjects(footage, query.labels(known), at_s)
    is_bare = bool(exact_labels(query.words, known))
    if subjects and is_bare and subjects.scores.max() >= SURE_CONFIDENCE:
        surest = subjects.scores.argmax()
        return Look(at_s, float(subjects.scores[surest]), whole_pixels(subjects.boxes_xyxy_px[surest]), is_tight=True)

    full_wh = (footage.probe.width, footage.probe.height)
    if subjects:
        boxes = subjects.boxes_xyxy_px
        views = [square_around(box, SUBJECT_MARGIN, full_wh) for box in boxes]
    else:
        boxes = (np.array([*TILES, *_change_at(footage, at_s)]) * np.tile(full_wh, 2)).astype(np.float32)
        views = list(boxes)
    close = scores(embed_parts(footage, [(at_s, view) for view in views]), query)
    chosen = (close >= close.max() * ABOUT_AS_WELL).argmax() if subjects else close.argmax()
    best = Look(at_s, float(close.max()), whole_pixels(boxes[chosen]), is_tight=bool(subjects))
    return best if best.found or best.score >= whole_score else Look(at_s, whole_score)


def look_between_samples(footage: Footage, query: Query, at_s: float) -> Look | None:
    """None where the frame is damaged."""
    for shown_s, vector in footage.embeddings([at_s]).items():
        return look_at(footage, query, shown_s, float(scores(vector[None], query)[0]))
    return None


def _subjects(footage: Footage, labels: tuple[str, ...], at_s: float) -> Detections | None:
    for seen in detections(footage, [at_s] if labels else []).values():
        found = seen.labelled(*labels).above(LEAST_CONFIDENCE)
        areas = (found.boxes_xyxy_px[:, 2:] - found.boxes_xyxy_px[:, :2]).prod(axis=1)
        return found.select(np.argsort(-areas)[:MOST_SUBJECTS])
    return None


def _change_at(footage: Footage, at_s: float) -> list[Region]:
    """What has just moved, where it is too small for the tiles to show well."""
    samples = footage.samples
    x1, y1, x2, y2 = samples.changed_xyxy_norm[np.abs(samples.times_s - at_s).argmin()].tolist()
    is_small = 0 < area((x1, y1, x2, y2)) < SMALL_CHANGE_AREA
    return [around((x1, y1, x2, y2), CHANGE_MARGIN, LEAST_CHANGE_SIDE)] if is_small else []
