"""One file over the span that a tool was asked about: all that a tool can reach."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tool_runtime.cache import Arrays, load_arrays, save_arrays
from tool_runtime.index.load import Index, index_of
from tool_runtime.index.samples import SAMPLE_SIDE_PX, Samples
from tool_runtime.media.frames import Frame, frames_at, shown_at
from tool_runtime.media.source import Library, Media
from tool_runtime.models.embedder import embedder
from tool_runtime.results import Probe, ToolResult
from tool_runtime.spans import Span

BATCH_FRAMES = 16
RELEASE = version("vto-analyst")
"""What was made of a frame is not carried over an upgrade."""


@dataclass(frozen=True)
class Footage:
    media: Media
    span: Span
    library: Library
    """The run's other files, for arguments that name one."""
    chained: Sequence[ToolResult] = ()
    """The results of the earlier steps that the arguments name."""

    @classmethod
    def whole(cls, media: Media) -> "Footage":
        return cls(media, (0.0, index_of(media).probe.duration_s), {media.name: media})

    @cached_property
    def index(self) -> Index:
        return index_of(self.media)

    @property
    def probe(self) -> Probe:
        return self.index.probe

    @cached_property
    def samples(self) -> Samples:
        """The index's samples in the span. One that falls between two samples gets its own middle frame."""
        samples = self.index.samples.within(self.span)
        if not self.span[0] <= samples.times_s[0] <= self.span[1]:
            for at_s, vector in self.embeddings([sum(self.span) / 2]).items():
                moment_s = np.array([at_s])
                return replace(samples, times_s=moment_s, embedded_s=moment_s, embeddings=vector[None])
        return samples

    def snap(self, times_s: Iterable[float]) -> list[float]:
        """The timestamps of the frames on screen at these moments, in order, each once."""
        return shown_at(self.media, times_s)

    def frames(self, times_s: Iterable[float], max_side_px: int | None = None) -> Iterator[Frame]:
        """Decode the frames at `snap(times_s)`, less any that are damaged. The samples' own times cost least."""
        return frames_at(self.media, times_s, max_side_px)

    def per_frame(
        self,
        key: tuple[object, ...],
        times_s: Iterable[float],
        max_side_px: int | None,
        compute: Callable[[list[Frame]], Iterable[Arrays]],
    ) -> dict[float, Arrays]:
        """What `compute` makes of each frame, by timestamp. It is kept under `key`, so no frame is done twice."""
        paths = {
            at_s: self.media.cache_entry("frame.npz", RELEASE, key, max_side_px, at_s) for at_s in self.snap(times_s)
        }
        found = {at_s: arrays for at_s, path in paths.items() if (arrays := load_arrays(path)) is not None}
        frames = self.frames(paths.keys() - found.keys(), max_side_px)
        while batch := list(islice(frames, BATCH_FRAMES)):
            for frame, arrays in zip(batch, compute(batch), strict=True):
                save_arrays(paths[frame.at_s], arrays)
                found[frame.at_s] = arrays
        return dict(sorted(found.items()))

    def embeddings(self, times_s: Iterable[float]) -> dict[float, NDArray[np.float32]]:
        """Whole-frame embeddings at moments that the index may have skipped."""
        model, times_s = embedder(), self.snap(times_s)
        samples = self.index.samples
        rows = {at_s: row for row, at_s in enumerate(samples.embedded_s.tolist())}
        fresh = self.per_frame(
            ("embedding", model.id),
            (at_s for at_s in times_s if at_s not in rows),
            SAMPLE_SIDE_PX,
            lambda frames: ({"vector": vector} for vector in model.embed_pictures([frame.rgb for frame in frames])),
        )
        vectors = {at_s: samples.embeddings[rows[at_s]] for at_s in times_s if at_s in rows}
        return dict(sorted((vectors | {at_s: arrays["vector"] for at_s, arrays in fresh.items()}).items()))
