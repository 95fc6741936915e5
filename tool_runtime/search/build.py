"""Make a file's search indexes. That of its frames is there for the taking, and the others cost model time."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tool_runtime.footage import Footage
from tool_runtime.index.load import index_of
from tool_runtime.matching.gallery import gallery_in, gallery_of
from tool_runtime.matching.kinds import PERSON_KIND, VEHICLE_KIND, Kind
from tool_runtime.matching.views import View
from tool_runtime.media.frames import Frame
from tool_runtime.media.source import Media
from tool_runtime.plates.follow import follow
from tool_runtime.plates.judge import judge
from tool_runtime.plates.report import evidence_of
from tool_runtime.plates.sightings import sightings_in
from tool_runtime.plates.text import key_of
from tool_runtime.search.rank import LETTER_SLOTS, letters_of
from tool_runtime.search.shards import ROW, index_name, index_paths, join, shards_at, write
from tool_runtime.vision.findings import FOUND_SCORE

KINDS = {"person": PERSON_KIND, "vehicle": VEHICLE_KIND}
SLICE_S = 60.0
SUBJECTS_PER_SLICE = 100_000
SAME_VIEW = 0.95
"""A view this like one that is kept adds nothing to a search."""


@dataclass(frozen=True)
class _Polite(Footage):
    """All slow work is done on frames, so it can be stopped before each."""

    give_way: Callable[[], None] = lambda: None

    def frames(self, times_s: Iterable[float], max_side_px: int | None = None) -> Iterator[Frame]:
        for frame in super().frames(times_s, max_side_px):
            self.give_way()
            yield frame


def extend(media: Media, kind: str, give_way: Callable[[], None] = lambda: None) -> bool:
    """Index the next slice, and say whether the index is now whole.

    `give_way` may raise to stop the work. What the models have done by then stays in the cache.
    """
    path = Path(*index_paths(index_name(kind), [media.sha256]))
    if path.exists():
        return True
    if kind == "words":
        _frames(path, media)
        return True
    duration_s, number = index_of(media).probe.duration_s, len(shards_at(str(path)))
    slices = max(1, round(duration_s / SLICE_S))
    if number < slices:
        span = number * SLICE_S, duration_s if number == slices - 1 else (number + 1) * SLICE_S
        footage, target = _Polite(media, span, {}, (), give_way), Path(f"{path}.{number}")
        if kind == "plate":
            _plates(target, footage, number * SUBJECTS_PER_SLICE)
        else:
            _subjects(target, footage, number * SUBJECTS_PER_SLICE, KINDS[kind])
    if len(done := shards_at(str(path))) == slices:
        join(path, done)
    return path.exists()


def _frames(path: Path, media: Media) -> None:
    samples = index_of(media).samples
    rows = np.zeros(len(samples.embeddings), ROW)
    rows["at_s"] = rows["start_s"] = rows["end_s"] = samples.embedded_s
    np.maximum.at(rows["end_s"], samples.rows, samples.times_s)
    write(path, rows, samples.embeddings, math.inf, centre=True)


def _subjects(path: Path, footage: Footage, first_number: int, kind: Kind) -> None:
    is_picture = footage.probe.kind == "picture"
    gallery = gallery_of(kind, footage.media, footage.span) if is_picture else gallery_in(footage, kind)
    views = [
        (view, subject, number)
        for number, subject in enumerate(gallery.subjects, start=first_number)
        for view in _distinct(subject.views)
    ]
    rows = np.array([(v.sighting.at_s, *s.span, v.sighting.box, n, 0, s.label.encode()) for v, s, n in views], ROW)
    vectors = np.array([view.vector for view, _, _ in views] or np.zeros((0, 1)), np.float32)
    write(path, rows, vectors, footage.span[1], sketch=True, passed_over=gallery.too_small, hurried=gallery.hurried)


def _distinct(views: Iterable[View]) -> list[View]:
    kept: list[View] = []
    for view in views:
        if all(view.vector @ other.vector < SAME_VIEW for other in kept):
            kept.append(view)
    return kept


def _plates(path: Path, footage: Footage, first_number: int) -> None:
    """Each plate that `read_plates` would find when asked for it, under its reading and under a close rival."""
    rows, texts, unread = [], [], 0
    for number, plate in enumerate(judge(footage, follow(sightings_in(footage))), start=first_number):
        unread += plate.legibility < FOUND_SCORE <= plate.likeness
        for found in evidence_of(footage, [], [plate], plate.verdict.text).findings:
            for text, sureness in ((plate.verdict.text, plate.score), (plate.verdict.rival, 0.0)):
                if text:
                    rows.append((found.at_s, found.start_s, found.end_s, found.box, number, sureness, text.encode()))
                    texts.append(text)
    letters = np.array([letters_of(key_of(text)) for text in texts], np.float32).reshape(-1, LETTER_SLOTS)
    write(path, np.array(rows, ROW), letters, footage.span[1], passed_over=unread)
