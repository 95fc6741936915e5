"""Measures, each with a 95% interval from resampling whole groups."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from tool_runtime.vision.findings import FOUND_SCORE
from training.tool_eval.sets import Row

RESAMPLES = 1000
Values = NDArray[np.float64]


class Figure(BaseModel):
    measure: str
    value: float
    low: float
    high: float
    files: int
    wrong: list[str] = []


def auc(truths: Values, scores: Values) -> float:
    """The chance that a positive outscores a negative. A tie counts half."""
    margins = scores[truths > 0][:, None] - scores[truths == 0]
    return float(np.mean((margins > 0) + (margins == 0) / 2)) if margins.size else np.nan


def balanced(truths: Values, right: Values) -> float:
    return float(np.mean([right[truths == side].mean() for side in np.unique(truths)]))


def held_out_calls(truths: Values, scores: Values, groups: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each score reaches a threshold that was chosen without its group."""
    names, calls = np.array(groups), np.zeros(len(scores), bool)
    for group in np.unique(names):
        own = names == group
        calls[own] = scores[own] >= _best_threshold(truths[~own], scores[~own])
    return calls


def _best_threshold(truths: Values, scores: Values) -> float:
    """By balanced accuracy, halfway between two scores. Of several as good, the middle one."""
    levels = np.unique(scores)
    if len(np.unique(truths)) < 2 or len(levels) < 2:
        return FOUND_SCORE
    cuts = (levels[1:] + levels[:-1]) / 2
    merits = np.array([balanced(truths, ((scores >= cut) == (truths > 0)).astype(float)) for cut in cuts])
    best = cuts[np.isclose(merits, merits.max())]
    return float(best[len(best) // 2])


def mean(values: Values) -> float:
    return float(values.mean())


def figure(
    name: str, rows: Sequence[Row], measure: Callable[..., float], *columns: ArrayLike, right: Sequence[bool] = ()
) -> Figure:
    arrays, groups = [np.asarray(column, dtype=np.float64) for column in columns], np.array([r.group for r in rows])
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    draws = np.random.default_rng(0).integers(len(members), size=(RESAMPLES, len(members)))
    picks = (np.concatenate([members[group] for group in draw]) for draw in draws)
    low, high = np.nanpercentile([measure(*(array[pick] for array in arrays)) for pick in picks], [2.5, 97.5])
    wrong = [row.path.name for row, ok in zip(rows, right, strict=False) if not ok]
    return Figure(measure=name, value=measure(*arrays), low=low, high=high, files=len(rows), wrong=wrong)


def share_right(name: str, rows: Sequence[Row], right: Sequence[bool]) -> Figure:
    return figure(name, rows, mean, right, right=right)
