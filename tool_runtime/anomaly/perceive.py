"""Perceive: the place, the light, the weather and the picture's quality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tool_runtime.anomaly.aids import is_dark
from tool_runtime.footage import Footage
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.places import place_shares
from tool_runtime.vision.prompts import logits

STRETCH_FRAMES = 5
"""Places are judged over this many frames at a time, since a file may cut from one camera to another."""
LIGHT_FRAMES = 3
LIGHT_SIDE_PX = 96
GREY_LEVELS = 4
COARSE_SIDE_PX = 480
WEATHERS = {"rain": "a rainy day", "fog": "fog and haze", "snow": "falling snow"}
WEATHER_FIT = -5.0
"""In logits. Weather is named only where its caption fits this well."""


@dataclass(frozen=True)
class Setting:
    place: str
    conditions: tuple[str, ...]
    """Whatever makes the picture harder to judge."""
    place_shares: list[dict[str, float]]
    """For each stretch of the footage, the chance of each place."""

    def chance_of(self, places: Sequence[str]) -> float:
        """That some stretch shows one of these places."""
        return max(sum(shares[place] for place in set(places)) for shares in self.place_shares)

    def __str__(self) -> str:
        return ", ".join([self.place, *self.conditions])


def perceive(footage: Footage, places: Sequence[str], told: str | None) -> Setting:
    """A place that the tool was told adds to what it sees itself, so that a wrong one hides nothing."""
    samples = footage.samples
    shares = place_shares(samples.embeddings, places)
    stretches = [part.mean(axis=0) for part in np.array_split(shares, -(-len(shares) // STRETCH_FRAMES))]
    if told:
        names = embedder().embed_texts([told, *places])
        stretches.append(np.eye(len(places))[(names[1:] @ names[0]).argmax()])
    return Setting(
        place=told or places[shares[samples.rows].mean(axis=0).argmax()],
        conditions=_conditions(footage),
        place_shares=[dict(zip(places, stretch.tolist(), strict=True)) for stretch in stretches],
    )


def _conditions(footage: Footage) -> tuple[str, ...]:
    samples = footage.samples
    times_s = samples.times_s[:: -(-len(samples.times_s) // LIGHT_FRAMES)].tolist()
    pictures = [frame.rgb for frame in footage.frames(times_s, LIGHT_SIDE_PX)]
    weather_fits = np.median(logits(samples.embeddings, list(WEATHERS.values())), axis=0)
    holds = {
        "dark": any(map(is_dark, pictures)),
        "without colour": any(np.ptp(rgb, axis=2).mean() < GREY_LEVELS for rgb in pictures),
        list(WEATHERS)[weather_fits.argmax()]: weather_fits.max() >= WEATHER_FIT,
        "low resolution": max(footage.probe.width, footage.probe.height) < COARSE_SIDE_PX,
    }
    return tuple(condition for condition in holds if holds[condition])
