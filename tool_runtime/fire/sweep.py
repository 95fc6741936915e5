"""Judge every sample as a whole frame, then zoom in on the few that may hide something small."""

from dataclasses import dataclass

import numpy as np

from tool_runtime.fire.signs import Signs
from tool_runtime.footage import Footage
from tool_runtime.index.samples import Samples
from tool_runtime.vision.findings import FOUND_SCORE, JOIN_S
from tool_runtime.vision.regions import WHOLE, Region, area, around, crop

ZOOM_SIDE_PX = 896
ZOOMS = 6
ZOOMS_AN_HOUR = 6
"""Fruitless zooms allowed in a sweep: `ZOOMS`, and this many more for each hour."""
ZOOM_BATCH = 2
ZOOM_GROWTH = 1.3
LEAST_ZOOM_SIDE = 0.25
LARGEST_ZOOM_AREA = 0.6
GLOW_BONUS = 1.5
"""In logits, added to a sample's suspicion when the change in it is flame-coloured."""
LEAST_SUSPICION = 0.7


@dataclass(frozen=True)
class Look:
    """The verdict on one moment."""

    at_s: float
    score: float
    flaming: bool
    region: Region = WHOLE


def sweep(footage: Footage) -> tuple[list[Look], int]:
    """One look for each sample, in order, and how many suspects were left when the zooms ran out."""
    samples = footage.samples
    signs = Signs.of(samples.embeddings)
    columns = (samples.times_s, signs.scores()[samples.rows], signs.flaming[samples.rows])
    looks = {row[0]: Look(*row) for row in zip(*(column.tolist() for column in columns), strict=True)}
    found_s = [look.at_s for look in looks.values() if look.score >= FOUND_SCORE]
    waiting = _suspects(samples, signs)
    misses_left = ZOOMS + int(ZOOMS_AN_HOUR * (footage.span[1] - footage.span[0]) / 3600)
    while misses_left > 0 and (waiting := _far_from(found_s, waiting)):
        batch, waiting = waiting[:ZOOM_BATCH], waiting[ZOOM_BATCH:]
        zoomed = _zoom(footage, dict(batch))
        looks |= {look.at_s: look for look in zoomed if look.at_s not in looks or look.score > looks[look.at_s].score}
        found_s = [look.at_s for look in zoomed if look.score >= FOUND_SCORE]
        misses_left -= len(batch) - len(found_s)
    return [looks[at_s] for at_s in sorted(looks)], len(_far_from(found_s, waiting))


def _suspects(samples: Samples, signs: Signs) -> list[tuple[float, Region]]:
    """Changed parts of the picture, first those that most raise the frame's margin above its usual level."""
    margins = signs.margins[samples.rows]
    glows = samples.glow_xyxy_norm[:, 2] > 0
    suspicion = margins - np.median(margins) + GLOW_BONUS * glows
    boxes = np.where(glows[:, None], samples.glow_xyxy_norm, samples.changed_xyxy_norm)
    chosen = np.flatnonzero((suspicion >= LEAST_SUSPICION) & boxes.any(axis=1))
    suspects = (
        (float(samples.times_s[index]), around(tuple(boxes[index].tolist()), ZOOM_GROWTH, LEAST_ZOOM_SIDE))
        for index in chosen[np.argsort(-suspicion[chosen])]
    )
    return [(at_s, region) for at_s, region in suspects if area(region) <= LARGEST_ZOOM_AREA]


def _far_from(found_s: list[float], suspects: list[tuple[float, Region]]) -> list[tuple[float, Region]]:
    moments_s = np.array(found_s)
    return [(at_s, region) for at_s, region in suspects if not (np.abs(moments_s - at_s) < JOIN_S / 2).any()]


def _zoom(footage: Footage, regions: dict[float, Region]) -> list[Look]:
    frames = [frame for frame in footage.frames(regions, ZOOM_SIDE_PX) if frame.at_s in regions]
    signs = Signs.in_pictures([crop(frame.rgb, regions[frame.at_s]) for frame in frames])
    verdicts = zip(frames, signs.scores(cropped=True).tolist(), signs.flaming.tolist(), strict=True)
    return [Look(frame.at_s, score, flaming, regions[frame.at_s]) for frame, score, flaming in verdicts]
