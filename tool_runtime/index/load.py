"""A file's whole index, joined from its parts."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tool_runtime.index.parts import load_part
from tool_runtime.index.plan import shortcuts
from tool_runtime.index.probe import describe
from tool_runtime.index.samples import Samples
from tool_runtime.index.workers import map_parts
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.models.embedder import embedder
from tool_runtime.results import Probe, Unexamined

BRIEFEST_DARK_S = 1.0
"""A fade or a flicker shorter than this hides no more than the space between two samples does."""


@dataclass(frozen=True)
class Index:
    probe: Probe
    samples: Samples
    unseen: list[Unexamined]


def index_of(media: Media) -> Index:
    """Builds whatever part is missing. Searches visit thousands of pictures, so more of those stay in memory."""
    return (_picture_index if is_picture(media) else _video_index)(media, embedder().id, shortcuts())


def _load(media: Media, *_key: object) -> Index:
    parts = list(map_parts(media, load_part))
    probe, unseen = describe(media, [part.health for part in parts])
    seen = [part for part in parts if part.samples.times_s.size]
    pieces = [part.after(previous) for previous, part in zip([None, *seen], seen, strict=False)]
    joined = {f.name: np.concatenate([getattr(piece, f.name) for piece in pieces]) for f in fields(Samples)}
    offsets = np.cumsum([0, *(len(piece.embeddings) for piece in pieces[:-1])])
    joined["rows"] += np.repeat(offsets, [len(piece.rows) for piece in pieces])
    samples = Samples(**joined)
    dark = _dark(media.name, probe.duration_s, samples.times_s, np.concatenate([part.unreadable for part in parts]))
    return Index(probe, samples, sorted([*unseen, *dark], key=lambda stretch: stretch.start_s))


_picture_index = lru_cache(maxsize=8192)(_load)
_video_index = lru_cache(maxsize=16)(_load)


def _dark(name: str, duration_s: float, times_s: NDArray[np.float64], whys: NDArray[np.str_]) -> Iterator[Unexamined]:
    """Each run of unreadable samples, out to the readable sample on either side."""
    edges_s, first = [0.0, *times_s.round(3).tolist(), duration_s], 0
    for why, run in groupby(whys.tolist()):
        stop = first + len(list(run))
        start_s, end_s = edges_s[first], edges_s[stop + 1]
        if why and (end_s - start_s > BRIEFEST_DARK_S or stop - first == len(whys)):
            yield Unexamined(media=name, start_s=start_s, end_s=end_s, why=why)
        first = stop
