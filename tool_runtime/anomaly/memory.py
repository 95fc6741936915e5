"""Remember, within one video only: how its everyday view looks, and how earlier doubts were settled."""

from dataclasses import dataclass, field, replace

import numpy as np

from tool_runtime.anomaly.clips import Clip, Judgement
from tool_runtime.vision.findings import FOUND_SCORE
from tool_runtime.vision.prompts import Scores

ALIKE_COSINE = 0.97
"""Two clips are alike when each frame of the new one is this close to some frame of the old."""
SHORTEST_MEMORY_S = 300.0
"""An incident can fill a shorter video, which then says nothing of what is usual."""
USUAL_PERCENTILE = 75
STAND_OUT = 1.5
"""In logits. In a long video, a finding must rise this far above the camera's usual level."""
MOST_EXPLAINED = 2.0
"""No more of a margin than this is put down to the view, so that an incident cannot hide by lasting long."""


def usual_margins(margins: Scores, duration_s: float) -> Scores:
    """How much of each rule's margin the camera's everyday view explains. Takes a row for each sample of the file."""
    if duration_s < SHORTEST_MEMORY_S:
        return np.zeros(margins.shape[1], np.float32)
    usual = np.percentile(margins, USUAL_PERCENTILE, axis=0)
    return np.asarray((usual + STAND_OUT).clip(0, MOST_EXPLAINED), np.float32)


@dataclass(frozen=True)
class Case:
    """A clip that was reflected on, as judged before and after."""

    first: Judgement
    last: Judgement

    def is_like(self, clip: Clip) -> bool:
        return _likeness(clip, self.first.clip) >= ALIKE_COSINE

    def applied_to(self, doubtful: Judgement) -> Judgement:
        """Move the odds as the closer look moved them here."""
        odds = _odds(doubtful.score) * _odds(self.last.score) / _odds(self.first.score)
        score = odds / (1 + odds)
        if score < FOUND_SCORE:
            return replace(doubtful, verdict="normal", score=score)
        return replace(
            doubtful, verdict="abnormal", score=score, kind=self.last.kind, reason=self.last.reason or doubtful.reason
        )


@dataclass
class Cases:
    settled: list[Case] = field(default_factory=list)

    def most_like(self, doubtful: Judgement) -> Case | None:
        """Among those that raised the same doubt."""
        same_doubt = (case for case in self.settled if case.first.kind == doubtful.kind)
        return max(same_doubt, key=lambda case: _likeness(doubtful.clip, case.first.clip), default=None)


def _likeness(new: Clip, old: Clip) -> float:
    return float((new.embeddings @ old.embeddings.T).max(axis=1).min())


def _odds(score: float) -> float:
    bounded = min(max(score, 0.001), 0.999)
    return bounded / (1 - bounded)
