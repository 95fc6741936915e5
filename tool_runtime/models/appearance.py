"""What each patch of a person or a vehicle looks like: DINOv2."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tool_runtime.cores import side_by_side
from tool_runtime.models.base import Model, Picture, Resident, resized
from tool_runtime.models.runtime import Graph, Network
from tool_runtime.models.sources import Pin

Patches = NDArray[np.float32]
"""Pictures x rows x columns x features."""

PERSON_WH_PX = (98, 224)
VEHICLE_WH_PX = (168, 168)


class Appearance(Model):
    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self._people = self.network(Graph("dinov2:people", gpu_batch=256))
        self._vehicles = self.network(Graph("dinov2:vehicles", gpu_batch=256))

    def of_people(self, crops: Sequence[Picture]) -> Patches:
        return _patches(self._people(), crops, PERSON_WH_PX)

    def of_vehicles(self, crops: Sequence[Picture]) -> Patches:
        return _patches(self._vehicles(), crops, VEHICLE_WH_PX)

    def warm_up(self) -> None:
        blank = [np.zeros((32, 32, 3), np.uint8)]
        self.of_people(blank)
        self.of_vehicles(blank)


def _patches(network: Network, crops: Sequence[Picture], size_wh_px: tuple[int, int]) -> Patches:
    outputs = network.run(side_by_side(lambda crop: (resized(crop, *size_wh_px, Image.Resampling.BICUBIC),), crops))
    return np.array([grid for (grid,) in outputs], np.float32)


appearance = Resident("appearance", Appearance)
