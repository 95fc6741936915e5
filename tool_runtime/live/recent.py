"""The last few looks at one view, in the shapes that the tools' stages read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.index import change
from tool_runtime.index.samples import Samples
from tool_runtime.media.frames import Frame
from tool_runtime.media.source import Media
from tool_runtime.media.upright import Rgb, fitted_wh
from tool_runtime.results import Probe


@dataclass(frozen=True, eq=False)
class Look:
    at_s: float
    rgb: Rgb
    embedding: NDArray[np.float32]
    moved: change.Mask
    """Since the look before."""
    glow: change.Mask


def samples_of(looks: Sequence[Look]) -> Samples:
    times_s = np.array([look.at_s for look in looks])
    return Samples(
        times_s=times_s,
        activity=np.array([look.moved.mean() for look in looks], np.float32),
        changed_xyxy_norm=np.array([change.box_xyxy_norm(look.moved) for look in looks], np.float32),
        glow_xyxy_norm=np.array([change.box_xyxy_norm(look.glow) for look in looks], np.float32),
        rows=np.arange(len(looks)),
        embeddings=np.array([look.embedding for look in looks]),
        embedded_s=times_s,
    )


@dataclass(frozen=True)
class ScratchMedia(Media):
    """Keeps what is derived from it in `scratch`, and not in the site's cache, since no case would ever clear it."""

    scratch: Path

    def cache_entry(self, name: str, *key: object) -> Path:
        return self.scratch / super().cache_entry(name, *key).name


class Recent(Footage):
    """Footage with no file behind it. It claims no length, so a stage that wants a second frame looks back."""

    def __init__(self, looks: Sequence[Look], scratch: Path = Path(os.devnull)) -> None:
        """A stage that caches needs a `scratch` folder."""
        super().__init__(ScratchMedia("live", scratch, "", scratch), (looks[0].at_s, looks[-1].at_s), {})
        self._pictures = {look.at_s: look.rgb for look in looks}
        self._size_wh = looks[-1].rgb.shape[1], looks[-1].rgb.shape[0]
        self.samples = samples_of(looks)

    @property
    def probe(self) -> Probe:
        width, height = self._size_wh
        frames = len(self._pictures)
        return Probe(kind="video" if frames > 1 else "picture", duration_s=0, width=width, height=height, frames=frames)

    def embeddings(self, times_s: Iterable[float]) -> dict[float, NDArray[np.float32]]:
        known = dict(zip(self.samples.times_s.tolist(), self.samples.embeddings, strict=True))
        return {at_s: known[at_s] for at_s in self.snap(times_s)}

    def snap(self, times_s: Iterable[float]) -> list[float]:
        places = np.searchsorted(self.samples.times_s, list(times_s), side="right") - 1
        return sorted(set(self.samples.times_s[places.clip(0)].tolist()))

    def frames(self, times_s: Iterable[float], max_side_px: int | None = None) -> Iterator[Frame]:
        size_wh = fitted_wh(*self._size_wh, max_side_px)
        for at_s in self.snap(times_s):
            rgb = cv2.resize(self._pictures[at_s], size_wh, interpolation=cv2.INTER_AREA)
            yield Frame(at_s, rgb.astype(np.uint8, copy=False), self._size_wh)
