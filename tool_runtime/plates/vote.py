"""One text from many readings of the same plate."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rapidfuzz.distance import Hamming, Levenshtein

from tool_runtime.plates.text import SHORTEST, has_common_layout, key_of, plain

LAYOUT_ODDS = 3.0
RIVAL_ODDS = 0.3
"""Another text that is at least this likely, against the winner, is named beside it."""


@dataclass(frozen=True)
class Reading:
    printed: str
    """With its spaces and dashes."""
    chance: float
    """The recogniser's own belief that every character is right."""


@dataclass(frozen=True)
class Verdict:
    text: str = ""
    agreement: float = 0.0
    """The share of the vote that backs every character."""
    clarity: float = 0.0
    """The mean chance of the readings."""
    rival: str | None = None


def vote(readings: Iterable[Reading]) -> Verdict:
    """Each character is voted on by itself, so the winner may be a text that no reading had whole."""
    readings = sorted(readings, key=lambda reading: (reading.printed, reading.chance))
    weights: dict[str, float] = defaultdict(float)
    spellings: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for reading in readings:
        if len(key := key_of(reading.printed)) >= SHORTEST and reading.chance > 0:
            weights[key] += math.sqrt(reading.chance)
            spellings[key][plain(reading.printed)] += reading.chance
    if not weights:
        return Verdict()

    def spelt(key: str) -> str:
        return _heaviest(spellings[key]) if key in spellings else key

    agreement = {key: _agreement(key, weights) for key in (*weights, _majority(weights))}
    odds = {key: share * (LAYOUT_ODDS if has_common_layout(key) else 1) for key, share in agreement.items()}
    best = _heaviest(odds)
    rivals = {key: odds[key] for key in odds if key != best and agreement[key] >= RIVAL_ODDS * agreement[best]}
    clarity = sum(reading.chance for reading in readings) / len(readings)
    return Verdict(spelt(best), agreement[best], clarity, spelt(_heaviest(rivals)) if rivals else None)


def _heaviest(weights: Mapping[str, float]) -> str:
    return max(weights, key=lambda key: weights[key])


def _majority(weights: Mapping[str, float]) -> str:
    """The likeliest character in each place, among the readings of the likeliest length."""
    length = len(max(weights, key=lambda key: sum(weights[other] for other in weights if len(other) == len(key))))
    places: list[dict[str, float]] = [defaultdict(float) for _ in range(length)]
    for key, weight in weights.items():
        if len(key) == length:
            for place, character in zip(places, key, strict=True):
                place[character] += weight
    return "".join(map(_heaviest, places))


def _agreement(candidate: str, weights: Mapping[str, float]) -> float:
    """The product, over its characters and the gaps between them, of the share of the vote that has the same."""
    against: dict[tuple[bool, int], float] = defaultdict(float)
    for key, weight in weights.items():
        edits = min(Hamming.editops(candidate, key), Levenshtein.editops(candidate, key), key=len)  # ties: no shift
        for place in sorted({(edit.tag == "insert", edit.src_pos) for edit in edits}):
            against[place] += weight
    total = sum(weights.values())
    return math.prod(max(1 - weight / total, 0) for weight in against.values())
