"""A vehicle's shape, trim and paint as one vector."""

from collections.abc import Sequence

import numpy as np

from tool_runtime.cache import Arrays
from tool_runtime.matching import colours
from tool_runtime.matching.vectors import Floats, bell, fitted, joined, unit
from tool_runtime.models.appearance import appearance
from tool_runtime.models.base import Picture

SHARES = {"texture": 1.0, "colour": 0.25}
COLOUR_STRIPES = 3
TEXTURE_SPREAD, COLOUR_SPREAD = 0.5, 0.4
"""The middle of a crop is vehicle, and its corners are road."""


def describe(crops: Sequence[Picture]) -> Floats:
    return combine(measure(crops), fitted("vehicles"))


def measure(crops: Sequence[Picture]) -> Arrays:
    patches = appearance().of_vehicles(crops)
    middle, paint = (np.outer(*[bell(patches.shape[1], spread)] * 2) for spread in (TEXTURE_SPREAD, COLOUR_SPREAD))
    return {
        "texture": unit((patches * middle[..., None]).sum(axis=(1, 2))),
        "colour": np.array([colours.histograms(crop, paint, COLOUR_STRIPES, exposure=0.5) for crop in crops]),
    }


def combine(cues: Arrays, weights: Arrays) -> Floats:
    """Each cue, less what all vehicles have in common, with what differs between views of one vehicle played down."""
    return joined(
        (share, (cues[name] - weights[f"{name}_mean"]) @ weights[f"{name}_axes"]) for name, share in SHARES.items()
    )
