"""In a crowd most sightings are never described. Those whose colours are most like the query's get their turn."""

import heapq
from collections.abc import Mapping, Sequence

import numpy as np

from tool_runtime.cache import cached_arrays
from tool_runtime.footage import RELEASE, Footage
from tool_runtime.matching import colours
from tool_runtime.matching.gallery import Gallery, Subject, rejoined
from tool_runtime.matching.kinds import Kind
from tool_runtime.matching.vectors import Floats
from tool_runtime.matching.views import View, crops_of, views_of
from tool_runtime.media.source import Media
from tool_runtime.vision.tracks import Sighting

MORE_VIEWS = 6
STRIPES = 6
MIDDLE = np.array([[0.2, 1, 1, 0.2]], np.float32)
"""The sides of a box are mostly background."""


def with_likely_views(gallery: Gallery, footage: Footage, kind: Kind, picture: Media, query: View) -> list[Subject]:
    track_of = {sighting: track for track in gallery.skimmed for sighting in track.sightings}
    if not track_of:
        return gallery.subjects
    (wanted,) = _colours(Footage(picture, (0.0, 0.0), {}), kind, [query.sighting])
    likenesses = dict(zip(track_of, (_colours(footage, kind, list(track_of)) @ wanted).tolist(), strict=True))
    subjects = list(gallery.subjects)
    for view in views_of(footage, kind, heapq.nlargest(MORE_VIEWS, likenesses, likenesses.__getitem__)).values():
        _add(view, subjects, track_of, kind)
    return rejoined(subjects, kind)


def _add(view: View, subjects: list[Subject], track_of: Mapping[Sighting, object], kind: Kind) -> None:
    """A view joins its track's subject only if they look alike, since tracks in a crowd jump between people."""
    at_s = view.sighting.at_s
    for place, subject in enumerate(subjects):
        own = (seen for seen in subject.views if track_of.get(seen.sighting) is track_of[view.sighting])
        if any(seen.vector @ view.vector >= kind.scale.match for seen in own):
            span = (min(subject.span[0], at_s), max(subject.span[1], at_s))
            views = sorted([*subject.views, view], key=lambda seen: seen.sighting.at_s)
            subjects[place] = Subject(subject.label, span, views)
            return
    subjects.append(Subject(view.sighting.label, (at_s, at_s), [view]))


def _colours(footage: Footage, kind: Kind, sightings: Sequence[Sighting]) -> Floats:
    """A row for each sighting; all zero where its frame is damaged."""

    def compute() -> dict[str, Floats]:
        rows = {sighting: row for row, sighting in enumerate(sightings)}
        found = np.zeros((len(rows), STRIPES * np.prod(colours.BINS)), np.float32)
        for sighting, crop in crops_of(footage, kind, sightings):
            found[rows[sighting]] = colours.histograms(crop, MIDDLE, STRIPES, exposure=0).ravel()
        return {"colours": found.astype(np.float16)}

    path = footage.media.cache_entry("colours.npz", RELEASE, kind.margin, sightings)
    return cached_arrays(path, compute)["colours"].astype(np.float32)
