"""What kind of place a camera shows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tool_runtime.vision.prompts import Scores, worded_logits

PLACES = (
    "street",
    "road junction",
    "motorway",
    "road tunnel",
    "car park",
    "petrol station",
    "driveway",
    "house exterior",
    "garden",
    "park",
    "field",
    "forest",
    "waterfront",
    "public square",
    "sports ground",
    "railway platform",
    "bus interior",
    "industrial site",
    "building site",
    "warehouse",
    "loading dock",
    "shop",
    "shopping mall",
    "bank",
    "restaurant",
    "bar",
    "lobby",
    "corridor",
    "staircase",
    "elevator cabin",
    "office",
    "meeting room",
    "classroom",
    "hospital ward",
    "living room",
    "bedroom",
    "kitchen",
)
WORDINGS = ("a photo of a {}.", "{}")


def place_shares(embeddings: NDArray[np.float32], places: Sequence[str] = PLACES) -> Scores:
    """For each picture, the chance of each place, given that it is one of them."""
    fits = worded_logits(embeddings, places, WORDINGS)
    shares: Scores = np.exp(fits - np.logaddexp.reduce(fits, axis=1, keepdims=True))
    return shares
