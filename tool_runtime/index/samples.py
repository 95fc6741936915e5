"""The index as tools read it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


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
    rows: NDArray[np.intp]
    """For each sample, its row in `embeddings` and `embedded_s`."""
    embeddings: NDArray[np.float32]
    """Unit vectors of whole frames."""
    embedded_s: NDArray[np.float64]
    """The moment that each row was taken from."""
