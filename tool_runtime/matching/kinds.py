"""How the search for a person differs from that for a vehicle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tool_runtime.matching import people, vehicles
from tool_runtime.matching.scoring import Scale
from tool_runtime.matching.vectors import Floats
from tool_runtime.models.base import Picture
from tool_runtime.vision.detections import PERSON, VEHICLES


@dataclass(frozen=True, eq=False)
class Kind:
    noun: str
    plural: str
    """Also the name of its weights."""
    labels: tuple[str, ...]
    roles: tuple[str, ...]
    """The models behind `describe`."""
    describe: Callable[[Sequence[Picture]], Floats]
    scale: Scale
    least_side_px: int
    """A subject whose longer side is shorter has too little detail to compare."""
    crop_tallness: float
    """A tight crop's height is at least this many times its width."""
    margin: float
    """Added on each side of a detector's box, as a share of its size, to resemble a crop made by hand."""
    views_per_s: float
    """How many crops may be described for each second of footage."""


PERSON_KIND = Kind(
    noun="person",
    plural="people",
    labels=(PERSON,),
    roles=("appearance", "embedder"),
    describe=people.describe,
    scale=Scale(match=0.8, near=0.55, softness=0.1),
    least_side_px=40,
    crop_tallness=1.5,
    margin=0.03,
    views_per_s=2.0,
)
VEHICLE_KIND = Kind(
    noun="vehicle",
    plural="vehicles",
    labels=VEHICLES,
    roles=("appearance",),
    describe=vehicles.describe,
    scale=Scale(match=0.65, near=0.35, softness=0.12),
    least_side_px=32,
    crop_tallness=0.0,
    margin=0.06,
    views_per_s=12.0,
)
