"""People and vehicles followed over time, with Ultralytics' ByteTrack."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import SimpleNamespace

import numpy as np

from tool_runtime.models.detections import Detections, iou
from tool_runtime.results import Box, Finding
from tool_runtime.vision.detections import VEHICLES, whole_pixels

START_SCORE = 0.6
"""A box this sure starts a track."""
KEEP_SCORE = 0.3
"""A box this sure continues one."""
LOST_S = 3.0
"""Whoever is unseen for longer is a new subject on coming back."""
REACH = 0.5
"""Boxes are matched as if wider by this share of their longer side for each second between frames, up to two.

At a frame or two a second, a walker's boxes would otherwise never overlap.
"""
MATCH_COST = 0.85
SAME_IOU = 0.7


@dataclass(frozen=True)
class Sighting:
    at_s: float
    box: Box
    score: float
    label: str


@dataclass(frozen=True)
class Track:
    """One subject. The sightings are in order, and their boxes are the detector's own."""

    sightings: tuple[Sighting, ...]

    @property
    def label(self) -> str:
        labels = [sighting.label for sighting in self.sightings]
        return max(labels, key=labels.count)

    @property
    def start_s(self) -> float:
        return self.sightings[0].at_s

    @property
    def end_s(self) -> float:
        return self.sightings[-1].at_s

    @property
    def best(self) -> Sighting:
        """The surest and largest view."""
        return max(self.sightings, key=lambda s: s.score**4 * (s.box[2] - s.box[0]) * (s.box[3] - s.box[1]))

    def finding(self, media: str) -> Finding:
        best = self.best
        return Finding(
            label=self.label,
            score=round(max(sighting.score for sighting in self.sightings), 4),
            media=media,
            start_s=round(self.start_s, 3),
            end_s=round(self.end_s, 3),
            at_s=best.at_s,
            box=best.box,
        )


def link(frames: Mapping[float, Detections]) -> list[Track]:
    """The subjects in order of arrival. Evenly spaced moments, two a second or more, do best.

    Vehicles are followed together, as a van is a car in one frame and a truck in the next. Others go by label.
    """
    labels = {label for found in frames.values() for label in found.above(START_SCORE).labels}
    kinds = {VEHICLES if label in VEHICLES else (label,) for label in labels}
    linked = [
        track
        for kind in kinds
        for track in _follow({at_s: _distinct(found.labelled(*kind)) for at_s, found in sorted(frames.items())})
    ]
    return sorted(linked, key=lambda track: (track.start_s, -track.best.score, track.best.box))


def _distinct(found: Detections) -> Detections:
    """Less each box that repeats a better one under another label."""
    found = found.above(KEEP_SCORE)
    repeats = np.triu(iou(found.boxes_xyxy_px, found.boxes_xyxy_px) > SAME_IOU, 1)
    return found.select(np.flatnonzero(~repeats.any(axis=0)))


def _follow(frames: Mapping[float, Detections]) -> list[Track]:
    numbers = _track_numbers(frames) if len(frames) > 1 else {}
    subjects: dict[object, list[Sighting]] = {}
    for at_s, found in frames.items():
        for row, (box, score) in enumerate(zip(found.boxes_xyxy_px, found.scores.tolist(), strict=True)):
            if (at_s, row) in numbers or score >= START_SCORE:
                sighting = Sighting(at_s, whole_pixels(box), score, found.labels[row])
                subjects.setdefault(numbers.get((at_s, row), (at_s, row)), []).append(sighting)
    return [Track(tuple(sightings)) for sightings in subjects.values()]


def _track_numbers(frames: Mapping[float, Detections]) -> dict[tuple[float, int], int]:
    """For each moment and row of its detections, the track that it belongs to."""
    from tool_runtime.models.quiet_ultralytics import quiet_ultralytics

    quiet_ultralytics()
    boxes_type = import_module("ultralytics.engine.results").Boxes
    times_s = list(frames)
    steps_s = np.diff(times_s)
    step_s = min(float(np.median(steps_s)), 2.0)
    settings = SimpleNamespace(
        track_high_thresh=KEEP_SCORE,
        track_low_thresh=KEEP_SCORE,
        new_track_thresh=START_SCORE,
        track_buffer=max(1, round(LOST_S / step_s)),
        match_thresh=MATCH_COST,
        fuse_score=False,
    )
    tracker = import_module("ultralytics.trackers.byte_tracker").BYTETracker(settings)
    numbers = {}
    for at_s, since_s in zip(times_s, [0.0, *steps_s.tolist()], strict=True):
        if since_s > max(LOST_S, 2 * float(np.median(steps_s))):
            tracker.tracked_stracks, tracker.lost_stracks = [], []
        found = frames[at_s]
        boxes = found.boxes_xyxy_px
        reach = REACH * step_s * (boxes[:, 2:] - boxes[:, :2]).max(axis=1, keepdims=True) * (-1, -0.25, 1, 0.25)
        tracker.update(boxes_type(np.column_stack([boxes + reach, found.scores, np.zeros(len(found))]), (1, 1)))
        for track in tracker.tracked_stracks:  # `update` leaves out a track's first sighting
            if track.frame_id == tracker.frame_id:
                numbers[at_s, int(track.idx)] = int(track.track_id)
    return numbers
