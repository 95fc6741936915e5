"""Which of the index's samples deserve the detector. Tools that choose alike share its passes."""

import numpy as np
from numpy.typing import NDArray

from tool_runtime.index.plan import shortcuts
from tool_runtime.index.samples import Samples

MOMENTS_WANTED = 12
DENSEST_S = 1.0
SPARSEST_S = 6.0
"""While anything moves, looks are never further apart than this."""
SLACK_S = 0.05
SUSPECTS_APART_S = 3.0


def moments(samples: Samples, sparsest_s: float = SPARSEST_S, wanted: int = MOMENTS_WANTED) -> list[float]:
    """The first sample, samples spread over the time when something moves, and the one where it all comes to rest.

    A picture that has not changed since it was looked at needs no second look.
    """
    times_s = samples.times_s
    if not shortcuts():
        return [float(at_s) for at_s in times_s]
    changed = (samples.activity > 0) | (np.diff(samples.rows, prepend=-1) != 0)
    busy_s = float(np.diff(times_s)[changed[1:]].sum())
    every_s = float(np.clip(busy_s / wanted, min(DENSEST_S, sparsest_s), sparsest_s))
    comes_to_rest = changed & ~np.append(changed[1:], False)
    chosen = [float(times_s[0])]
    waited_s = 0.0
    for place in np.flatnonzero(changed[1:]) + 1:
        waited_s += times_s[place] - times_s[place - 1]
        if waited_s >= every_s - SLACK_S or comes_to_rest[place]:
            chosen.append(float(times_s[place]))
            waited_s = 0.0
    return chosen


def suspect_moments(samples: Samples, suspicion: NDArray[np.float32], least: float) -> list[float]:
    """Of the samples whose row of `suspicion` reaches `least`, the most suspect in each few seconds."""
    rows, firsts = np.unique(samples.rows, return_index=True)
    chosen: list[float] = []
    for place in np.argsort(-suspicion[rows]):
        at_s = float(samples.times_s[firsts[place]])
        if suspicion[rows[place]] >= least and all(abs(at_s - other_s) >= SUSPECTS_APART_S for other_s in chosen):
            chosen.append(at_s)
    return sorted(chosen)
