"""Where a video cuts from one camera to another, as exports and compilations do."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.index.change import changed
from tool_runtime.index.samples import Samples
from tool_runtime.spans import Span
from tool_runtime.vision.moments import thumbnails

CUT_ACTIVITY = 0.45
CUT_COSINE = 0.85
"""A cut changes most of the picture, and what it shows. A pan or a passing lorry seldom does both."""
STEP_S = 0.125


def cuts_in(samples: Samples) -> NDArray[np.intp]:
    """The place of the first sample after each cut."""
    places = np.flatnonzero(samples.activity[1:] >= CUT_ACTIVITY) + 1
    before, after = (samples.embeddings[samples.rows[side]] for side in (places - 1, places))
    return np.asarray(places[(before * after).sum(axis=1) < CUT_COSINE], np.intp)


def shots_in(footage: Footage) -> list[Span]:
    """The stretches between cuts that the span touches, whole."""
    samples = footage.index.samples
    between = [samples.times_s[place - 1 : place + 1].tolist() for place in cuts_in(samples)]
    start_s, end_s = footage.span
    cuts_s = [
        _cut_at(footage, before_s, after_s) if before_s < end_s and after_s > start_s else after_s
        for before_s, after_s in between
    ]
    shots = list(pairwise([0.0, *cuts_s, footage.probe.duration_s]))
    inside = [shot for shot in shots if shot[0] < end_s and shot[1] > start_s]
    return inside or [next(shot for shot in shots if shot[1] >= start_s)]


def _cut_at(footage: Footage, before_s: float, after_s: float) -> float:
    seen = thumbnails(footage, [*np.arange(before_s, after_s, STEP_S), after_s])
    changes = {at_s: changed(seen[last_s], seen[at_s]).mean() for last_s, at_s in pairwise(seen)}
    return max(changes, key=changes.__getitem__, default=after_s)
