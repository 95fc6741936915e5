"""The unit of judgement: five samples in a row, and what was made of them."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from tool_runtime.index.samples import Samples
from tool_runtime.media.upright import Rgb
from tool_runtime.results import Box

CLIP_SAMPLES = 5
LONGEST_STEP_S = 5.0
"""Samples further apart than this have a gap in the recording between them, which no clip crosses."""
DOUBT_SCORE = 0.4
"""A clip that scores this much and was never settled keeps the footage from being called clear."""

Verdict = Literal["normal", "abnormal", "insufficient"]


@dataclass(frozen=True, eq=False)
class Clip:
    times_s: NDArray[np.float64]
    embeddings: NDArray[np.float32]
    """One for each time."""
    moving: NDArray[np.bool_]

    @property
    def is_still(self) -> bool:
        return not self.moving.any()


@dataclass(frozen=True, eq=False)
class View:
    """A moment of a clip, seen again with aids."""

    at_s: float
    rgb: Rgb
    box: Box | None
    aids: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Judgement:
    clip: Clip
    verdict: Verdict
    score: float
    kind: str
    reason: str
    moments_s: tuple[float, ...]
    """The clip's moments, the most telling first."""
    box: Box | None = None
    """Belongs to the first of the moments."""


class Judge(Protocol):
    def again(self, earlier: Judgement, views: list[View]) -> Judgement:
        """Judge a clip once more, given every view of it so far."""

    def conclude(self, latest: Judgement) -> Judgement:
        """The last word on a clip, when there are no more views to be had."""


def clips_of(samples: Samples) -> list[Clip]:
    runs = np.split(np.arange(len(samples.times_s)), np.flatnonzero(np.diff(samples.times_s) > LONGEST_STEP_S) + 1)
    return [
        Clip(samples.times_s[places], samples.embeddings[samples.rows[places]], samples.activity[places] > 0)
        for run in runs
        for places in np.array_split(run, max(1, round(len(run) / CLIP_SAMPLES)))
    ]
