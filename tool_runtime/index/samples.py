"""The index as tools read it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tool_runtime.spans import Span

SAMPLE_SIDE_PX = 448


@dataclass(frozen=True)
class Samples:
    """Moments at most about two seconds apart, in order. A picture has one, at 0 s.

    Where nothing has changed, several samples share one row of `embeddings`.
    """

    times_s: NDArray[np.float64]
    activity: NDArray[np.float32]
    """The share of the picture that changed since the sample before."""
    changed_xyxy_norm: NDArray[np.float32]
    """A box round that change; all zero where there was none."""
    glow_xyxy_norm: NDArray[np.float32]
    """A box round the part of that change which is bright and flame-coloured; all zero where there was none.

    So a lamp has no box, except in a picture, where nothing tells it from a flame.
    """
    rows: NDArray[np.intp]
    """For each sample, its row in `embeddings` and `embedded_s`."""
    embeddings: NDArray[np.float32]
    """Unit vectors of whole frames."""
    embedded_s: NDArray[np.float64]
    """The moment that each row was taken from."""

    def within(self, span: Span) -> "Samples":
        """The samples in a span, or the nearest one if none is in it."""
        inside = np.flatnonzero((self.times_s >= span[0]) & (self.times_s <= span[1]))
        if not inside.size:
            inside = np.array([np.abs(self.times_s - sum(span) / 2).argmin()])
        used, rows = np.unique(self.rows[inside], return_inverse=True)
        return replace(
            self,
            times_s=self.times_s[inside],
            activity=self.activity[inside],
            changed_xyxy_norm=self.changed_xyxy_norm[inside],
            glow_xyxy_norm=self.glow_xyxy_norm[inside],
            rows=rows,
            embeddings=self.embeddings[used],
            embedded_s=self.embedded_s[used],
        )
