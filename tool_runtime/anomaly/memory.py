"""Remember, within one video only: how its calm looks, and how earlier doubts were settled."""

from dataclasses import dataclass, field

import numpy as np

from tool_runtime.anomaly.clips import Clip, Judgement
from tool_runtime.anomaly.plan import Plan
from tool_runtime.index.samples import Samples
from tool_runtime.vision.prompts import Scores

ALIKE_COSINE = 0.97
"""Two clips are alike when each frame of the new one is this close to some frame of the old."""
SCORE_SLACK = 0.05
SHORTEST_MEMORY_S = 60.0
"""An incident can fill a shorter video, which then says nothing of what is usual."""
USUAL_PERCENTILE = 20


def usual_margins(plan: Plan, samples: Samples) -> Scores | None:
    """How far above zero each rule's margin lies in the video's calmest part."""
    if samples.times_s[-1] - samples.times_s[0] < SHORTEST_MEMORY_S:
        return None
    margins = plan.margins(samples.embeddings)[samples.rows]
    return np.asarray(np.percentile(margins, USUAL_PERCENTILE, axis=0).clip(min=0), np.float32)


@dataclass
class Cases:
    """Clips that were reflected on: the first judgement of each, and the last."""

    settled: list[tuple[Judgement, Judgement]] = field(default_factory=list)

    def recall(self, doubtful: Judgement) -> Judgement | None:
        """How the most similar case ended. A calm case never clears a clip that looks worse than it did."""
        cases = [
            (_likeness(doubtful.clip, first.clip), last)
            for first, last in self.settled
            if last.score >= 0.5 or doubtful.score <= first.score + SCORE_SLACK
        ]
        likeness, last = max(cases, key=lambda case: case[0], default=(0.0, None))
        return last if likeness >= ALIKE_COSINE else None


def _likeness(new: Clip, old: Clip) -> float:
    return float((new.embeddings @ old.embeddings.T).max(axis=1).min())
