"""Whether a view shows what was asked for, and is not merely the nearest thing to it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tool_runtime.navigation.query import Query
from tool_runtime.vision.prompts import Scores, calibrated, logits

EVERYDAY = (
    *("street", "road", "pavement", "car park", "park", "yard", "shop", "room", "office", "corridor", "building"),
    *("wall", "floor", "door", "window", "fence", "tree", "grass", "sky", "bare ground", "sign", "table", "shelf"),
    *("person", "man", "woman", "crowd", "person walking", "person standing", "person sitting"),
    *("car", "van", "truck", "bus", "motorcycle", "bicycle", "traffic", "bag", "box", "rubbish", "shadow", "blur"),
)
TRUE_FIT = -5.0
"""The logit that a true description of camera footage tends to reach."""
LOOKALIKE_SLACK = 0.5
"""Another colour or kind may fit this much better, as silver and white do."""
WIDTH = 1.2


def fits(vectors: NDArray[np.float32], query: Query) -> Scores:
    """In logits. Good for ranking the frames of one camera, and for nothing more."""
    return _best(vectors, [query.words])


def scores(vectors: NDArray[np.float32], query: Query) -> Scores:
    """To reach 0.5, the words must fit well, stand out from everyday things, and hold against each lookalike."""
    fit = fits(vectors, query)
    everyday = _best(vectors, (thing for thing in EVERYDAY if thing != query.words))
    margins = [fit - (TRUE_FIT + everyday) / 2]
    margins += [fit + LOOKALIKE_SLACK - _best(vectors, family) for family in query.lookalikes()]
    return calibrated(np.min(margins, axis=0), 0.0, WIDTH)


def _best(vectors: NDArray[np.float32], things: Iterable[str]) -> Scores:
    return np.asarray(logits(vectors, [f"a photo of a {thing}." for thing in things]).max(axis=1), np.float32)
