"""Decide, for every frame of a span, which pixels may be seen."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.crowd.people import WHOLE_BODY_CHANCE
from tool_runtime.footage import BATCH_FRAMES, Footage
from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import Rgb
from tool_runtime.models.detections import Detections, iou
from tool_runtime.redaction.chosen import meant_by, surely_the_same
from tool_runtime.redaction.plan import Mark
from tool_runtime.redaction.scene import CROWD, Scene, scene_of
from tool_runtime.redaction.zones import Boxes, Zone, Zones, as_boxes, grown, hull, path
from tool_runtime.results import Box
from tool_runtime.vision.crops import share_inside
from tool_runtime.vision.detections import PERSON, VEHICLES, detections, whole_pixels
from tool_runtime.vision.tracks import START_SCORE, Sighting, Track, link

STEP_S = 0.25
SCENE_S = 10.0
HOLD_S = 2.2 * STEP_S
"""A box stands this long before and after its moment, which outlasts one missed detection."""
PERSON_SCORE, VEHICLE_SCORE = 0.2, 0.5
BYSTANDER_SCORE = 0.45
"""A person this sure is blurred even where that covers a subject."""
LEAST_SIGHTINGS = 3
"""A shorter track is too often a second box on the same person to count as someone that a subject could be lost to."""
SAME_IOU = 0.6
PART_INSIDE, PART_SCORE = 0.8, 0.8
"""A box mostly inside a subject's, and less sure than this, is an arm or a bag."""
MARGIN, BYSTANDER_MARGIN = 0.15, 0.06
SMALL_SHARE = 0.6
"""Of a subject's height. Anyone larger is the detector's to find in the frame itself."""
CELLS_ACROSS_PICTURE, CELLS_ACROSS_PERSON = 36, 4
"""The blur keeps one colour for each cell, so no face has more than a few to be rebuilt from."""


class Redactor:
    def __init__(
        self,
        footage: Footage,
        marks: Sequence[Mark],
        whole_picture: bool,
        on_progress: Callable[[float], None] = lambda share: None,
    ) -> None:
        """Does the slow looking. With `whole_picture`, nothing is sharp but the subjects and the areas to show."""
        self._footage, self._whole_picture = footage, whole_picture
        start_s, end_s = footage.span
        keeps = [mark for mark in marks if mark.kind == "keep" and start_s <= mark.start_s <= end_s]
        grid_s = np.arange(np.ceil(start_s / STEP_S) * STEP_S, end_s, STEP_S)
        self._moments_s = footage.snap([start_s, end_s, *grid_s, *(mark.start_s for mark in keeps)])
        found: dict[float, Detections] = {}
        for first in range(0, len(self._moments_s), BATCH_FRAMES):
            found |= detections(footage, self._moments_s[first : first + BATCH_FRAMES])
            on_progress(first / len(self._moments_s))
        tracks = link({at_s: each.labelled(PERSON, *VEHICLES) for at_s, each in found.items()})
        self.unmatched: list[Mark] = []
        """The `keep` marks that fit no person or vehicle. What is in them stays blurred."""
        self._subjects = list(self._follow(keeps, tracks))
        self._everyone = Zones(_everyone(found, tracks))
        self._bystanders = Zones(self._bystander_zones(found, tracks))
        people = {at_s: each.labelled(PERSON).above(START_SCORE).boxes_xyxy_px for at_s, each in found.items()}
        self._sure_people = Zones((s - SCENE_S / 2, s + SCENE_S / 2, box) for s, some in people.items() for box in some)
        self._crowded_s = np.array([at_s for at_s, boxes in people.items() if len(boxes) >= CROWD])
        self._drawn = {
            kind: Zones((mark.start_s, mark.end_s, mark.box) for mark in marks if mark.kind == kind)
            for kind in ("blur", "show")
        }
        self._scene_starts_s = np.linspace(start_s, end_s, max(1, round((end_s - start_s) / SCENE_S)) + 1).tolist()
        self._scene: tuple[int, Scene | None, Boxes] | None = None

    def apply(self, frame: Frame) -> Rgb:
        return np.where(self.hidden(frame)[..., None], self._blurred(frame), frame.rgb)

    def hidden(self, frame: Frame) -> NDArray[np.bool_]:
        """Each layer outranks those before it."""
        at_s, mask = frame.at_s, np.ones(frame.rgb.shape[:2], bool)
        if not self._moments_s[0] <= at_s <= self._moments_s[-1]:
            return mask
        scene, standing = self._scene_at(at_s)
        is_crowded = bool((np.abs(self._crowded_s - at_s) <= SCENE_S / 2).any())
        if scene and not (self._whole_picture or scene.is_crowded or is_crowded):
            mask[:] = False
            for boxes in (scene.unlike(frame), grown(scene.people, MARGIN), grown(self._everyone.at(at_s), MARGIN)):
                _paint(mask, frame, boxes, True)
        _paint(mask, frame, self._subjects_at(at_s), False)
        _paint(mask, frame, grown(np.vstack([self._bystanders.at(at_s), standing]), BYSTANDER_MARGIN), True)
        _paint(mask, frame, self._drawn["show"].at(at_s), False)
        _paint(mask, frame, self._drawn["blur"].at(at_s), True)
        return mask

    def _follow(self, keeps: Sequence[Mark], tracks: Sequence[Track]) -> Iterator[dict[float, Sighting]]:
        anchors: dict[Track, list[Sighting]] = {}
        for mark in keeps:
            if meant := meant_by(mark.box, self._footage.snap([mark.start_s])[0], tracks):
                anchors.setdefault(meant[0], []).append(meant[1])
            else:
                self.unmatched.append(mark)
        others = [track for track in tracks if track not in anchors and len(track.sightings) >= LEAST_SIGHTINGS]
        for track, marked in anchors.items():
            sure = (s for one in marked for s in surely_the_same(self._footage, track, one, others, self._moments_s))
            yield {sighting.at_s: sighting for sighting in sure}

    def _subjects_at(self, at_s: float) -> Boxes:
        """Between two moments, a subject is shown only if it is sure at both."""
        place = bisect_right(self._moments_s, at_s) - 1
        before_s = self._moments_s[place]
        after_s = before_s if at_s == before_s else self._moments_s[place + 1]
        share = (at_s - before_s) / (after_s - before_s or 1)
        pairs = [(s[before_s].box, s[after_s].box) for s in self._subjects if before_s in s and after_s in s]
        return as_boxes(np.multiply(before, 1 - share) + np.multiply(after, share) for before, after in pairs)

    def _bystander_zones(self, found: dict[float, Detections], tracks: Sequence[Track]) -> Iterator[Zone]:
        """Whoever is followed is blurred along their path, also while hidden. Anyone else, for a while either way."""
        others: set[tuple[float, Box]] = set()
        for at_s, each in found.items():
            people = each.labelled(PERSON).above(BYSTANDER_SCORE)
            boxes, own = people.boxes_xyxy_px, np.zeros(len(people), bool)
            for box in as_boxes(s[at_s].box for s in self._subjects if at_s in s and s[at_s].label == PERSON):
                own |= iou(box[None], boxes)[0] >= SAME_IOU
                own |= (share_inside(boxes, box) >= PART_INSIDE) & (people.scores < PART_SCORE)
            others |= {(at_s, whole_pixels(box)) for box in boxes[~own]}
        arrived, left = set(), set()
        for a, b in (pair for track in tracks for pair in pairwise(track.sightings)):
            if {(a.at_s, a.box), (b.at_s, b.box)} <= others and _of_a_size(a.box, b.box):
                yield from path((a.at_s, a.box), (b.at_s, b.box), STEP_S)
                left.add((a.at_s, a.box))
                arrived.add((b.at_s, b.box))
        for seen in others:
            yield seen[0] - HOLD_S * (seen not in arrived), seen[0] + HOLD_S * (seen not in left), seen[1]

    def _scene_at(self, at_s: float) -> tuple[Scene | None, Boxes]:
        """With the small people in its background, less those that are parts of a subject who stood still."""
        place = bisect_right(self._scene_starts_s[1:-1], at_s)
        if self._scene is None or self._scene[0] != place:
            span = (self._scene_starts_s[place], self._scene_starts_s[place + 1])
            scene = scene_of(self._footage, span)
            people = scene.people[scene.chances >= WHOLE_BODY_CHANCE] if scene else as_boxes([])
            moments_s = [at_s for at_s in self._moments_s if span[0] <= at_s <= span[1]]
            subjects = as_boxes(box for at_s in moments_s for box in self._subjects_at(at_s))
            covered = sum(share_inside(people, box) >= 0.5 for box in grown(subjects, MARGIN))
            small = people[:, 3] - people[:, 1] < SMALL_SHARE * (subjects[:, 3] - subjects[:, 1]).max(initial=0)
            self._scene = place, scene, people[small & (3 * covered < len(moments_s))]
        return self._scene[1:]

    def _blurred(self, frame: Frame) -> Rgb:
        boxes = np.vstack([self._sure_people.at(frame.at_s), self._drawn["blur"].at(frame.at_s)])
        broadest_px = float((boxes[:, 2:] - boxes[:, :2]).min(axis=1).max(initial=0))
        cell_px = max(max(frame.full_wh) / CELLS_ACROSS_PICTURE, broadest_px / CELLS_ACROSS_PERSON)
        cells_wh = [max(1, int(side / cell_px)) for side in frame.full_wh]
        cells = cv2.resize(frame.rgb, cells_wh, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.resize(cells, frame.rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC), np.uint8)


def _everyone(found: dict[float, Detections], tracks: Sequence[Track]) -> Iterator[Zone]:
    """Vehicles too, for their plates and for whoever sits in them."""
    for at_s, each in found.items():
        for some in (each.labelled(PERSON).above(PERSON_SCORE), each.labelled(*VEHICLES).above(VEHICLE_SCORE)):
            yield from ((at_s - HOLD_S, at_s + HOLD_S, box) for box in some.boxes_xyxy_px)
    for track in tracks:
        yield from ((a.at_s, b.at_s, hull(a.box, b.box)) for a, b in pairwise(track.sightings))


def _of_a_size(a: Box, b: Box) -> bool:
    """Otherwise the tracker has jumped between two people, and no one is on the way from one to the other."""
    low, high = sorted((a[3] - a[1], b[3] - b[1]))
    return high <= 1.5 * low


def _paint(mask: NDArray[np.bool_], frame: Frame, boxes: Boxes, hidden: bool) -> None:
    """Part of a pixel is hidden, and never shown."""
    scaled = boxes * np.tile(np.divide(mask.shape[::-1], frame.full_wh), 2)
    first, last = (np.floor, np.ceil) if hidden else (np.ceil, np.floor)
    for x1, y1, x2, y2 in np.hstack([first(scaled[:, :2]), last(scaled[:, 2:])]).clip(0).astype(int).tolist():
        mask[y1:y2, x1:x2] = hidden
