"""Follow a chosen subject only as far as it is surely the same one. A tracker alone can jump to a passer-by."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tool_runtime.footage import Footage
from tool_runtime.matching.kinds import PERSON_KIND, VEHICLE_KIND, Kind
from tool_runtime.matching.views import View, views_of
from tool_runtime.models.detections import iou
from tool_runtime.redaction.zones import as_boxes
from tool_runtime.results import Box
from tool_runtime.vision.detections import PERSON
from tool_runtime.vision.tracks import Sighting, Track

MEANT_IOU = 0.3
"""How well a drawn box must fit a subject."""
TANGLED_IOU = 0.25
CHECK_EVERY = 6
"""Sightings. Where two that far apart do not match, those between them are looked at too."""

Stretch = list[Sighting]


def meant_by(box: Box, at_s: float, tracks: Sequence[Track]) -> tuple[Track, Sighting] | None:
    there = [(track, sighting) for track in tracks for sighting in track.sightings if sighting.at_s == at_s]
    fits = iou(as_boxes([box]), as_boxes(sighting.box for _, sighting in there))[0]
    return there[int(fits.argmax())] if there and fits.max() >= MEANT_IOU else None


def surely_the_same(
    footage: Footage, track: Track, anchor: Sighting, others: Sequence[Track], moments_s: Sequence[float]
) -> Iterator[Sighting]:
    """The sightings of `track` that show the subject of `anchor`: its own stretch, and each stretch that matches."""
    looks = Looks(footage, PERSON_KIND if track.label == PERSON else VEHICLE_KIND)
    steps_s = set(pairwise(moments_s))
    tangled = _tangled(track, [other for other in others if other.label in looks.kind.labels])
    stretches = [piece for apart in _apart(track, anchor, tangled, steps_s) for piece in looks.cut(apart)]
    own = next(stretch for stretch in stretches if anchor in stretch)
    kept = [own]
    for stretch in sorted(stretches, key=lambda each: abs(each[0].at_s - anchor.at_s)):
        if stretch is not own and looks.any_match(stretch, [sighting for each in kept for sighting in each]):
            kept.append(stretch)
    yield from (sighting for stretch in kept for sighting in stretch)
    # In a tangle, looks prove little. It counts where the subject goes in and comes out with no moment missed.
    for before, after in pairwise(sorted(kept, key=lambda each: each[0].at_s)):
        between = [each for each in track.sightings if before[-1].at_s < each.at_s < after[0].at_s]
        times_s = [each.at_s for each in (before[-1], *between, after[0])]
        if tangled.issuperset(between) and steps_s.issuperset(pairwise(times_s)):
            yield from between


class Looks:
    """Compares sightings by appearance, describing as few as it can."""

    def __init__(self, footage: Footage, kind: Kind) -> None:
        self.kind = kind
        self._footage = footage
        self._views: dict[Sighting, View] = {}

    def cut(self, stretch: Stretch) -> list[Stretch]:
        """Between each two sightings in a row at which the looks change."""
        checked = sorted({*range(0, len(stretch), CHECK_EVERY), len(stretch) - 1})
        self._views |= views_of(self._footage, self.kind, [stretch[place] for place in checked])
        breaks = [place for first, last in pairwise(checked) for place in self._breaks(stretch, first, last)]
        return [stretch[start:stop] for start, stop in pairwise([0, *breaks, len(stretch)])]

    def any_match(self, some: Sequence[Sighting], others: Sequence[Sighting]) -> bool:
        """Among those that were described."""
        ours, theirs = ([self._views[s].vector for s in each if s in self._views] for each in (some, others))
        return any(a @ b >= self.kind.scale.match for a in ours for b in theirs)

    def _breaks(self, stretch: Stretch, first: int, last: int) -> list[int]:
        if self.any_match([stretch[first]], [stretch[last]]):
            return []
        if last == first + 1:
            return [last]
        middle = (first + last) // 2
        self._views |= views_of(self._footage, self.kind, [stretch[middle]])
        return [*self._breaks(stretch, first, middle), *self._breaks(stretch, middle, last)]


def _tangled(track: Track, others: Sequence[Track]) -> set[Sighting]:
    near: dict[float, list[Box]] = {}
    for sighting in (sighting for other in others for sighting in other.sightings):
        near.setdefault(sighting.at_s, []).append(sighting.box)
    return {
        each
        for each in track.sightings
        if iou(as_boxes([each.box]), as_boxes(near.get(each.at_s, []))).max(initial=0) > TANGLED_IOU
    }


def _apart(track: Track, anchor: Sighting, tangled: set[Sighting], steps_s: set[tuple[float, float]]) -> list[Stretch]:
    """The stretches in which the subject stands apart from others, and no moment is missed."""
    stretches: list[Stretch] = []
    for sighting in (each for each in track.sightings if each == anchor or each not in tangled):
        last = stretches[-1][-1] if stretches else None
        if last and (last.at_s, sighting.at_s) in steps_s and tangled.isdisjoint((last, sighting)):
            stretches[-1].append(sighting)
        else:
            stretches.append([sighting])
    return stretches
