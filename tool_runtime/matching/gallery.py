"""The people or vehicles in a file, each with a few good views."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.index.plan import shortcuts
from tool_runtime.matching.following import follow, hidden_shares, size_wh, touches_edge
from tool_runtime.matching.kinds import Kind
from tool_runtime.matching.views import View, views_of
from tool_runtime.media.frames import frames_at
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.models.lock import lock_file
from tool_runtime.spans import Span
from tool_runtime.vision.detections import detections
from tool_runtime.vision.tracks import LOST_S, Sighting, Track, link

CROP_SIDE_PX = 256
"""A picture no larger than this, and of the right shape, is taken for a tight crop without asking the detector."""
CROP_FILL = 0.45
"""A larger picture is a tight crop if one subject's box covers this share of it."""
VIEW_EVERY_S = 1.0
MOST_VIEWS = 5
LEAST_BUDGET_S = 20.0
CUT_OFF_WORTH = 0.3


@dataclass(frozen=True)
class Subject:
    label: str
    span: Span
    views: Sequence[View]


@dataclass(frozen=True)
class Gallery:
    subjects: list[Subject]
    too_small: int = 0
    hurried: bool = False
    """To keep up with the footage, subjects were left out or seen only once."""
    skimmed: Sequence[Track] = ()
    """The tracks in which most sightings got no view for that reason."""


def gallery_of(kind: Kind, media: Media, span: Span) -> Gallery:
    """Searches visit thousands of pictures, so more of those stay in memory."""
    models = lock_file().stat().st_mtime_ns  # far cheaper than reading it for each file of a large search
    return (_in_picture if is_picture(media) else _in_video)(kind, media, span, models, shortcuts())


def whole_picture(kind: Kind, media: Media) -> Track:
    (frame,) = frames_at(media, [0.0], CROP_SIDE_PX)
    return Track((Sighting(0.0, (0, 0, *frame.full_wh), 1.0, kind.noun),))


@lru_cache(maxsize=2048)
def _in_picture(kind: Kind, media: Media, span: Span, *_key: object) -> Gallery:
    footage, whole = Footage(media, span, {}), whole_picture(kind, media)
    width, height = size_wh(whole.best.box)
    tracks = [whole]
    if max(width, height) > CROP_SIDE_PX or height < kind.crop_tallness * width:
        found = link({0.0: detections(footage, [0.0])[0.0].labelled(*kind.labels)})
        filling = [track for track in found if _area_px(track) >= CROP_FILL * width * height]
        tracks = [whole] if len(filling) == 1 and height >= kind.crop_tallness * width else found
    return _gallery(footage, kind, tracks, (width, height))


@lru_cache(maxsize=16)
def _in_video(kind: Kind, media: Media, span: Span, *_key: object) -> Gallery:
    return gallery_in(Footage(media, span, {}), kind)


def gallery_in(footage: Footage, kind: Kind) -> Gallery:
    return _gallery(footage, kind, follow(footage, kind.labels), (footage.probe.width, footage.probe.height))


def _gallery(footage: Footage, kind: Kind, tracks: Sequence[Track], full_wh: tuple[int, int]) -> Gallery:
    """In a crowd each subject gets fewer views, and past one view each the smallest are passed over."""
    large = [track for track in tracks if max(size_wh(track.best.box)) >= kind.least_side_px]
    budget = round(kind.views_per_s * max(LEAST_BUDGET_S, footage.span[1] - footage.span[0]))
    by_size = sorted(large, key=_area_px, reverse=True)
    taken = by_size[:budget]
    wanted = np.array([1 + (track.end_s - track.start_s) // VIEW_EVERY_S for track in taken], int)
    most = max(count for count in range(1, MOST_VIEWS + 1) if wanted.clip(max=count).sum() <= budget)
    hidden = hidden_shares(tracks)

    def worth(sighting: Sighting) -> float:
        whole = CUT_OFF_WORTH if touches_edge(sighting.box, full_wh) else 1
        return sighting.score**4 * size_wh(sighting.box)[1] * (1 - hidden[sighting]) ** 2 * whole

    stretches = [_stretches(track, count) for track, count in zip(taken, wanted.clip(max=most), strict=True)]
    chosen = [{max(stretch.sightings, key=worth): stretch for stretch in each} for each in stretches]
    views = views_of(footage, kind, (sighting for each in chosen for sighting in each))
    subjects = [subject for each in chosen for subject in _subjects(each, views, kind)]
    hurried = len(taken) < len(large) or (most == 1 and bool((wanted > 1).any()))
    cut_short = [track for track, count in zip(taken, wanted, strict=True) if most < min(count, MOST_VIEWS)]
    return Gallery(rejoined(subjects, kind), len(tracks) - len(large), hurried, [*cut_short, *by_size[budget:]])


def _stretches(track: Track, count: int) -> list[Track]:
    length = math.ceil(len(track.sightings) / count)
    return [Track(track.sightings[first : first + length]) for first in range(0, len(track.sightings), length)]


def _subjects(stretches: Mapping[Sighting, Track], views: Mapping[Sighting, View], kind: Kind) -> Iterator[Subject]:
    """A track is cut where its looks change, since a tracker can jump from one subject to another.

    The time between the views on either side of a cut belongs to neither.
    """
    runs: list[list[View]] = []
    for view in (views[sighting] for sighting in stretches if sighting in views):
        if runs and runs[-1][-1].vector @ view.vector >= kind.scale.match:
            runs[-1].append(view)
        else:
            runs.append([view])
    for run in runs:
        track = Track(tuple(sighting for view in run for sighting in stretches[view.sighting].sightings))
        start_s = track.start_s if run is runs[0] else run[0].sighting.at_s
        end_s = track.end_s if run is runs[-1] else run[-1].sighting.at_s
        yield Subject(track.label, (start_s, end_s), run)


def rejoined(pieces: Sequence[Subject], kind: Kind) -> list[Subject]:
    """A tracker loses what moves fast. A piece that soon follows another, and matches it, is the same subject."""
    subjects: list[Subject] = []
    for piece in sorted(pieces, key=lambda piece: piece.span):
        likenesses = {
            place: float(earlier.views[-1].vector @ piece.views[0].vector)
            for place, earlier in enumerate(subjects)
            if 0 < piece.span[0] - earlier.span[1] <= LOST_S
        }
        if max(likenesses.values(), default=0) >= kind.scale.match:
            earlier = subjects.pop(max(likenesses, key=likenesses.__getitem__))
            piece = Subject(earlier.label, (earlier.span[0], piece.span[1]), [*earlier.views, *piece.views])
        subjects.append(piece)
    return subjects


def _area_px(track: Track) -> int:
    return math.prod(size_wh(track.best.box))
