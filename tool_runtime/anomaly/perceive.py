"""Perceive: the place, the light and the picture's quality, from embeddings spread over the footage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tool_runtime.index.samples import Samples
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.places import place_shares
from tool_runtime.vision.prompts import logits

MOST_FRAMES = 300
STRETCH_FRAMES = 5
"""Places are also judged over this many frames at a time, since a file may cut from one camera to another."""
LIGHTS = {
    "daylight": "a photo taken outdoors in daylight",
    "indoor light": "a photo taken indoors",
    "night": "a dark photo taken at night",
    "rain or fog": "a photo taken in rain or fog",
}
QUALITIES = {"sharp": "a sharp, clear photo", "blurred": "a blurry, low resolution photo"}


@dataclass(frozen=True)
class Setting:
    place: str
    light: str
    quality: str
    place_shares: list[dict[str, float]]
    """For each stretch of the footage, the chance of each place."""

    def chance_of(self, places: Sequence[str]) -> float:
        """That some stretch shows one of these places."""
        return max(sum(shares[place] for place in set(places)) for shares in self.place_shares)


def perceive(samples: Samples, places: Sequence[str], told: str | None) -> Setting:
    """A place that the tool was told adds to what it sees itself, so that a wrong one hides nothing."""
    shares = place_shares(samples.embeddings, places)
    stretches = [part.mean(axis=0) for part in np.array_split(shares, -(-len(shares) // STRETCH_FRAMES))]
    spread = samples.embeddings[:: -(-len(samples.embeddings) // MOST_FRAMES)]
    if told:
        names = embedder().embed_texts([told, *places])
        stretches.append(np.eye(len(places))[(names[1:] @ names[0]).argmax()])
    light, quality = (
        list(choices)[logits(spread, list(choices.values())).mean(axis=0).argmax()] for choices in (LIGHTS, QUALITIES)
    )
    return Setting(
        place=told or places[shares[samples.rows].mean(axis=0).argmax()],
        light=light,
        quality=quality,
        place_shares=[dict(zip(places, stretch.tolist(), strict=True)) for stretch in stretches],
    )
