"""What fire and smoke look like to the embedder, and what they can be taken for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tool_runtime.media.upright import Rgb
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.prompts import Scores, best_fit, calibrated

FIRE = (
    "a fire with flames",
    "something is on fire",
    "a burning building",
    "a burning car",
    "flames burning in a room",
    "a small flame burning",
    "a wildfire burning in a field",
    "cctv footage of a fire",
)
SMOKE = (
    "thick smoke rising",
    "a plume of smoke",
    "black smoke from a fire",
    "a room filling with smoke",
    "white smoke billowing",
    "cctv footage of smoke",
)
HARMLESS = (
    "a sunset",
    "a sunrise over a landscape",
    "clouds in the sky",
    "fog and haze",
    "a rainy day",
    "the glare of the sun",
    "street lights and headlights at night",
    "a lamp in a room",
    "a person in orange or red clothes",
    "an orange or red object",
    "a television screen",
    "an empty room",
    "people in a room",
    "a street with traffic",
    "people walking outdoors",
    "a building",
    "a field with trees",
    "cctv footage of a street",
    "cctv footage of a room",
    "cctv footage of people",
    "cctv footage of a fight",
    "cctv footage of a yard at night",
    "cctv footage of an accident",
    "a car crash",
    "a blurry photo",
    "a shop",
    "a car park",
    "bare asphalt seen from above",
    "a plain grey surface",
    "a dark room at night",
    "a car seen from above",
    "a parked motorcycle",
    "a grainy black and white video",
)
UNNAMED_FIT = -7.0
"""Stands for every harmless thing that is not listed, so that fire never wins because nothing fits at all."""

FRAME_MARGIN = 0.4
"""A whole frame scores 0.5 when fire or smoke fits it this many logits better than anything harmless."""
CROP_MARGIN = 1.0
"""Crops are chosen for looking like fire, and lack context, so they must do better."""
CROP_SMOKE_MARGIN = 3.0
"""Any blurred patch of a picture looks a little like smoke."""
FLAME_LEAD = 0.5
"""Flames show where the fire sentences lead the smoke sentences by this much."""


@dataclass(frozen=True)
class Signs:
    """Margins over the harmless sentences, in logits, for each picture."""

    fire: Scores
    smoke: Scores

    @classmethod
    def of(cls, embeddings: NDArray[np.float32]) -> "Signs":
        harmless = np.logaddexp(best_fit(embeddings, HARMLESS), np.float32(UNNAMED_FIT))
        return cls(best_fit(embeddings, FIRE) - harmless, best_fit(embeddings, SMOKE) - harmless)

    @classmethod
    def in_pictures(cls, pictures: Sequence[Rgb]) -> "Signs":
        return cls.of(embedder().embed_pictures(pictures))

    @property
    def margins(self) -> Scores:
        return np.maximum(self.fire, self.smoke)

    @property
    def flaming(self) -> NDArray[np.bool_]:
        return self.fire >= self.smoke + FLAME_LEAD

    def scores(self, cropped: bool = False) -> Scores:
        if cropped:
            return calibrated(np.maximum(self.fire - CROP_MARGIN, self.smoke - CROP_SMOKE_MARGIN), 0.0, 1.0)
        return calibrated(self.margins, FRAME_MARGIN, 1.0)
