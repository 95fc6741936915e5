"""What every model shares."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import SafetensorError

from tool_runtime.errors import ModelError
from tool_runtime.models import runtime
from tool_runtime.models.lazy import Lazy
from tool_runtime.models.lock import on_disk, pinned
from tool_runtime.models.sources import Pin

Picture = NDArray[np.uint8]
"""RGB, height x width x 3."""
Vectors = NDArray[np.float32]
"""One a row."""


class Model(ABC):
    """Pre- and post-processing around one or more networks, each of which loads when it is first run."""

    def __init__(self, pin: Pin) -> None:
        self.pin = pin
        self.id = pin.id
        self.graphs: list[runtime.Graph] = []

    def network(self, graph: runtime.Graph) -> Lazy[runtime.Network]:
        self.graphs.append(graph)
        return Lazy(lambda: runtime.load(self.pin, graph))

    @abstractmethod
    def warm_up(self) -> None:
        """Load what a first real call would have to wait for."""


M = TypeVar("M", bound=Model)


class Resident(Generic[M]):
    """Call it for a role's model. It follows the lock file, so that a result never names the wrong model."""

    def __init__(self, role: str, kind: Callable[[Pin], M]) -> None:
        self._role = role
        self._kind = kind
        self._lock = threading.Lock()
        self._model: M | None = None

    def __call__(self) -> M:
        with self._lock:
            if self._model is None or self._model.pin != pinned(self._role):
                self._model = self.make(on_disk(self._role))
            return self._model

    def make(self, pin: Pin) -> M:
        try:
            return self._kind(pin)
        except (KeyError, TypeError, ValueError, OSError, SafetensorError) as error:
            raise ModelError(
                f"{pin.name} cannot be read ({error!r}). Restore its files, or choose another with `vto models use`."
            ) from error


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
