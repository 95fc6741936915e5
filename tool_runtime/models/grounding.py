"""Boxes round whatever words name: Grounding DINO, or the embedder on tiles."""

import json
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from tool_runtime.models.base import Model, Picture, Resident
from tool_runtime.models.detections import Detections
from tool_runtime.models.sources import Pin


class Grounder(Model):
    draws_tight_boxes: bool
    """Whether it is a true detector, and so can be trusted with something as small as a pistol."""

    @abstractmethod
    def find(self, picture: Picture, phrases: Sequence[str]) -> Detections:
        """Best first, each labelled with its phrase. A score of 0.5 or more means that the thing is there."""

    def warm_up(self) -> None:
        self.find(np.zeros((64, 64, 3), np.uint8), ["a person"])


def _grounder(pin: Pin) -> Grounder:
    from tool_runtime.models.grounding_dino import GroundingDino
    from tool_runtime.models.grounding_tiles import TileGrounder

    kind = json.loads((pin.path / "config.json").read_bytes())["model_type"]
    return TileGrounder(pin) if kind == "siglip" else GroundingDino(pin)


grounder = Resident("grounding", _grounder)
