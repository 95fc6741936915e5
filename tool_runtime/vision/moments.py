"""Which of the index's samples deserve the detector. Tools that choose alike share its passes."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.index.change import Cells, cells_of, changed
from tool_runtime.index.plan import shortcuts
from tool_runtime.index.samples import SAMPLE_SIDE_PX, Samples

MOMENTS_WANTED = 12
DENSEST_S = 1.0
SPARSEST_S = 5.0
"""While anything moves, looks come about this often, or oftener where there is little to look at."""
SLACK_S = 0.05
SUSPECTS_APART_S = 3.0


def moments(samples: Samples, sparsest_s: float = SPARSEST_S, wanted: int = MOMENTS_WANTED) -> list[float]:
    """Samples spread over each stretch of movement, however brief, and each still picture that the index embedded."""
    moving, still = _places(samples, sparsest_s, wanted)
    return [float(samples.times_s[place]) for place in sorted(moving | still)]


def new_moments(footage: Footage, sparsest_s: float = SPARSEST_S, wanted: int = MOMENTS_WANTED) -> list[float]:
    """`moments`, less each still picture that is the same as the last one: an empty room needs one look."""
    times_s = footage.samples.times_s
    moving, still = _places(footage.samples, sparsest_s, wanted)
    chosen = {float(times_s[place]) for place in moving}
    last = None
    for at_s, cells in thumbnails(footage, times_s[sorted(still)]).items():
        if last is None or changed(last, cells).any():
            chosen.add(at_s)
            last = cells
    return sorted(chosen)


def thumbnails(footage: Footage, times_s: Iterable[float]) -> dict[float, Cells]:
    kept = footage.per_frame(
        ("cells",), times_s, SAMPLE_SIDE_PX, lambda frames: ({"cells": cells_of(frame.rgb)} for frame in frames)
    )
    return {at_s: arrays["cells"] for at_s, arrays in kept.items()}


def _places(samples: Samples, sparsest_s: float, wanted: int) -> tuple[set[int], set[int]]:
    times_s = samples.times_s
    if not shortcuts():
        return set(range(len(times_s))), set()
    busy = np.flatnonzero(samples.activity[1:] > 0) + 1
    busy_s = float((times_s[busy] - times_s[busy - 1]).sum())
    every_s = float(np.clip(busy_s / wanted, min(DENSEST_S, sparsest_s), sparsest_s))
    still = set(np.flatnonzero((np.diff(samples.rows, prepend=-1) != 0) & (samples.activity == 0)).tolist()) | {0}
    moving: set[int] = set()
    for run in np.split(busy, np.flatnonzero(np.diff(busy) > 1) + 1) if busy.size else []:
        still.add(int(run[-1]))  # the last change leaves the picture as it then stays
        if run.size > 1:
            start_s, end_s = times_s[run[0] - 1], times_s[run[-1]]
            count = max(1, round((end_s - start_s) / every_s) - 1)
            marks_s = np.linspace(start_s, end_s, count + 2)[1:-1]
            moving |= set(run[np.searchsorted(times_s[run], marks_s - SLACK_S).clip(max=run.size - 2)].tolist())
    return moving, still


def suspect_moments(samples: Samples, suspicion: NDArray[np.float32], least: float) -> list[float]:
    """Of the samples whose row of `suspicion` reaches `least`, the most suspect in each few seconds."""
    rows, firsts = np.unique(samples.rows, return_index=True)
    chosen: list[float] = []
    for place in np.argsort(-suspicion[rows]):
        at_s = float(samples.times_s[firsts[place]])
        if suspicion[rows[place]] >= least and all(abs(at_s - other_s) >= SUSPECTS_APART_S for other_s in chosen):
            chosen.append(at_s)
    return sorted(chosen)
