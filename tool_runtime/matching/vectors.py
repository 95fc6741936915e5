"""The arithmetic that the descriptors share, and their fitted weights."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tool_runtime.cache import Arrays

Floats = NDArray[np.float32]

WEIGHTS_FOLDER = Path(__file__).with_name("weights")


@cache
def fitted(name: str) -> Arrays:
    with np.load(WEIGHTS_FOLDER / f"{name}.npz") as stored:
        return {key: array if array.dtype.kind == "U" else array.astype(np.float32) for key, array in stored.items()}


def unit(vectors: NDArray[Any]) -> Floats:
    """Length 1 along the last axis."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)


def joined(parts: Iterable[tuple[float, NDArray[Any]]]) -> Floats:
    """One unit vector a row, whose cosine with another is the weighted mean of the parts' cosines."""
    return unit(np.hstack([share**0.5 * unit(part.reshape(len(part), -1)) for share, part in parts]))


def bell(count: int, spread: float) -> Floats:
    """Weights that fall off from the middle. `spread` is a share of the way to either end."""
    return np.exp(-0.5 * (np.linspace(-1, 1, count, dtype=np.float32) / spread) ** 2)


def stripes(count: int, rows: int, overlap: float = 0.6) -> Floats:
    """How much each row of a picture counts in each horizontal stripe. Soft edges forgive a loose crop."""
    places = (np.arange(rows) + 0.5) / rows * count - 0.5
    return np.asarray(np.exp(-0.5 * ((places - np.arange(count)[:, None]) / overlap) ** 2), np.float32)
