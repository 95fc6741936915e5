"""Everyone of one kind in a file, followed closely enough to keep them apart."""

from collections.abc import Sequence

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.index.plan import shortcuts
from tool_runtime.models.detections import Detections
from tool_runtime.results import Box
from tool_runtime.vision.crops import share_inside
from tool_runtime.vision.detections import detections
from tool_runtime.vision.tracks import Sighting, Track, link

STEP_S = 0.5
EDGE_PX = 2


def follow(footage: Footage, labels: Sequence[str]) -> list[Track]:
    """Where the picture is still, the boxes from before stand in, so that whoever waits stays one subject."""
    start_s, end_s = footage.span
    times_s = footage.snap([start_s, *np.arange(np.ceil(start_s / STEP_S) * STEP_S, end_s, STEP_S)])
    samples = footage.index.samples
    changed = (samples.activity > 0) | (np.diff(samples.rows, prepend=-1) != 0) | (not shortcuts())
    moving = np.append(changed, True)[np.searchsorted(samples.times_s, times_s)]
    fresh = moving | np.append(True, moving[:-1])
    found = detections(footage, np.array(times_s)[fresh])
    frames: dict[float, Detections] = {}
    latest = None
    for at_s, is_fresh in zip(times_s, fresh, strict=True):
        if is_fresh:
            latest = found.get(at_s)
        if latest is not None:
            frames[at_s] = latest.labelled(*labels)
    return link(frames)


def hidden_shares(tracks: Sequence[Track]) -> dict[Sighting, float]:
    """How much of each sighting's box is covered by that of someone nearer the camera, who stands lower down."""
    by_moment: dict[float, list[Sighting]] = {}
    for track in tracks:
        for sighting in track.sightings:
            by_moment.setdefault(sighting.at_s, []).append(sighting)
    shares: dict[Sighting, float] = {}
    for together in by_moment.values():
        boxes = np.add([sighting.box for sighting in together], (0, 0, 1, 1)).astype(np.float32)
        covered = np.array([share_inside(boxes, box) * (box[3] > boxes[:, 3]) for box in boxes])
        shares.update(zip(together, covered.max(axis=0).tolist(), strict=True))
    return shares


def touches_edge(box: Box, full_wh: tuple[int, int]) -> bool:
    return min(box[0], box[1], full_wh[0] - box[2], full_wh[1] - box[3]) < EDGE_PX


def size_wh(box: Box) -> tuple[int, int]:
    return box[2] - box[0], box[3] - box[1]
