"""What every model shares."""

import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tool_runtime.models import runtime
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.lock import on_disk, pinned
from tool_runtime.models.sources import Pin

Picture = NDArray[np.uint8]
"""RGB, height x width x 3."""
Vectors = NDArray[np.float32]
"""One a row."""


class Model:
    """Pre- and post-processing around one or more networks, each of which loads when it is first run."""

    def __init__(self, pin: Pin) -> None:
        self.pin = pin
        self.id = pin.id
        self.graphs: list[runtime.Graph] = []

    def network(self, graph: runtime.Graph) -> Lazy[runtime.Network]:
        self.graphs.append(graph)
        return Lazy(lambda: runtime.load(self.pin, graph))

    def warm_up(self) -> None:
        """Load what a first real call would have to wait for."""
        raise NotImplementedError


M = TypeVar("M", bound=Model)


def resident(role: str, make: Callable[[Pin], M]) -> Callable[[], M]:
    """An accessor for a role's model. It follows the lock file, so that a result never names the wrong model."""
    lock = threading.Lock()
    loaded: list[M] = []

    def accessor() -> M:
        with lock:
            if not loaded or loaded[0].pin != pinned(role):
                loaded[:] = [make(on_disk(role))]
            return loaded[0]

    return accessor


def resized(picture: Picture, width_px: int, height_px: int, resample: int = Image.Resampling.BILINEAR) -> Picture:
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise ValueError(f"A picture is uint8, height x width x 3, not {picture.dtype} {picture.shape}")
    if picture.shape[:2] == (height_px, width_px):
        return picture
    return np.asarray(Image.fromarray(picture).resize((width_px, height_px), resample, reducing_gap=3))


def unit(rows: list[runtime.Arrays], width: int) -> Vectors:
    """The first output of each example, scaled to length 1."""
    vectors = np.array([row[0] for row in rows], np.float32).reshape(len(rows), width)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
