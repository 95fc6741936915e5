"""Follow a chosen subject only as far as it is surely the same one. A tracker alone can jump to a passer-by."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.matching.kinds import PERSON_KIND, VEHICLE_KIND, Kind
from tool_runtime.matching.views import views_of
from tool_runtime.models.detections import iou
from tool_runtime.redaction.zones import as_boxes
from tool_runtime.results import Box
from tool_runtime.vision.crops import cut
from tool_runtime.vision.detections import PERSON
from tool_runtime.vision.tracks import Sighting, Track

MEANT_IOU = 0.3
"""How well a drawn box must fit a subject."""
TANGLED_IOU = 0.25
SAME_COLOURS = 0.6
"""The share of a colour histogram that two sightings in a row must have in common."""
COLOUR_SIDE_PX = 640
CHECK_EVERY_S = 2.0

Stretch = list[Sighting]
"""Sightings at moments in a row, of a subject that stands apart from others and keeps its colours."""


def meant_by(box: Box, at_s: float, tracks: Sequence[Track]) -> tuple[Track, Sighting] | None:
    there = [(track, sighting) for track in tracks for sighting in track.sightings if sighting.at_s == at_s]
    fits = iou(as_boxes([box]), as_boxes(sighting.box for _, sighting in there))[0]
    return there[int(fits.argmax())] if there and fits.max() >= MEANT_IOU else None


def surely_the_same(
    footage: Footage, track: Track, anchor: Sighting, others: Sequence[Track], moments_s: Sequence[float]
) -> Iterator[Sighting]:
    """The sightings of `track` that show the subject of `anchor`."""
    kind = PERSON_KIND if track.label == PERSON else VEHICLE_KIND
    joined = _joined(footage, track, moments_s)
    tangled = _tangled(track, [other for other in others if other.label in kind.labels])
    stretches = _stretches(track, anchor, joined, tangled)
    kept = _alike(footage, kind, stretches, anchor, joined)
    yield from (sighting for stretch in kept for sighting in stretch)
    # In a tangle, looks prove little. It counts where the subject goes in and comes out with no break.
    for before, after in pairwise(kept):
        between = [each for each in track.sightings if before[-1].at_s < each.at_s < after[0].at_s]
        if tangled.issuperset(between) and joined.issuperset(pairwise([before[-1], *between, after[0]])):
            yield from between


def _joined(footage: Footage, track: Track, moments_s: Sequence[float]) -> set[tuple[Sighting, Sighting]]:
    """The pairs of sightings with no moment missed and no change of colour between them."""
    by_moment = {sighting.at_s: sighting for sighting in track.sightings}
    colours = {
        frame.at_s: _histogram(cut(frame, np.array(by_moment[frame.at_s].box, np.float32)))
        for frame in footage.frames(by_moment, COLOUR_SIDE_PX)
    }
    return {
        (by_moment[a], by_moment[b])
        for a, b in pairwise(moments_s)
        if a in colours and b in colours and np.minimum(colours[a], colours[b]).sum() >= SAME_COLOURS
    }


def _histogram(rgb: NDArray[np.uint8]) -> NDArray[np.float64]:
    bins = ((rgb // 64) @ (16, 4, 1)).ravel()
    return np.bincount(bins, minlength=64) / np.float64(bins.size)


def _tangled(track: Track, others: Sequence[Track]) -> set[Sighting]:
    near: dict[float, list[Box]] = {}
    for sighting in (sighting for other in others for sighting in other.sightings):
        near.setdefault(sighting.at_s, []).append(sighting.box)
    return {
        each
        for each in track.sightings
        if iou(as_boxes([each.box]), as_boxes(near.get(each.at_s, []))).max(initial=0) > TANGLED_IOU
    }


def _stretches(
    track: Track, anchor: Sighting, joined: set[tuple[Sighting, Sighting]], tangled: set[Sighting]
) -> list[Stretch]:
    stretches: list[Stretch] = []
    for sighting in (each for each in track.sightings if each == anchor or each not in tangled):
        last = stretches[-1] if stretches else None
        goes_on = last and (last[-1], sighting) in joined and tangled.isdisjoint((last[-1], sighting))
        if last and goes_on and sighting.at_s - last[0].at_s < CHECK_EVERY_S:
            last.append(sighting)
        else:
            stretches.append([sighting])
    return stretches


def _alike(
    footage: Footage, kind: Kind, stretches: list[Stretch], anchor: Sighting, joined: set[tuple[Sighting, Sighting]]
) -> list[Stretch]:
    """Outwards from the anchor. After a break a stretch must match the subject, and otherwise only not differ."""
    first = next(place for place, stretch in enumerate(stretches) if anchor in stretch)
    shown = [anchor if anchor in stretch else Track(tuple(stretch)).best for stretch in stretches]
    views = views_of(footage, kind, shown) if len(stretches) > 1 else {}
    vectors: Mapping[int, NDArray[np.float32]] = {
        n: views[each].vector for n, each in enumerate(shown) if each in views
    }
    kept = {first}
    for place in (*range(first + 1, len(stretches)), *range(first - 1, -1, -1)):
        inner = place - 1 if place > first else place + 1
        earlier, later = stretches[min(place, inner)], stretches[max(place, inner)]
        unbroken = inner in kept and (earlier[-1], later[0]) in joined
        likenesses = [float(vectors[place] @ vectors[known]) for known in kept if {place, known} <= vectors.keys()]
        if max(likenesses, default=-1) >= (kind.scale.near if unbroken else kind.scale.match):
            kept.add(place)
    return [stretches[place] for place in sorted(kept)]
