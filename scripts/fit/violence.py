"""Fit `WEIGHTS` and `BIAS` of tool_runtime/vision/fights.py: python scripts/fit/violence.py EVAL/violence

It also prints the whole tool's figures with each group's clips scored by weights fitted on the other groups.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.media.source import Media
from tool_runtime.vision import fights
from tool_runtime.vision.fight_signs import signs_in

RIDGE = 1.0
NEWTON_STEPS = 25
RESAMPLES = 1000


def features_of(footage: Footage) -> tuple[float, float, float]:
    signs = signs_in(footage, fights.windows_in(footage.span, footage.span)[0], calm_look=-np.inf)
    assert signs, f"{footage.media.name} is too short"
    return signs.features()


def logistic(features: NDArray[np.float64], labels: NDArray[np.bool_]) -> list[float]:
    """The weights, then the bias."""
    rows = np.column_stack([features, np.ones(len(features))])
    ridge, weights = np.diag([RIDGE] * features.shape[1] + [0]), np.zeros(rows.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + ridge
        weights -= np.linalg.solve(curvature, rows.T @ (chances - labels) + ridge @ weights)
    return [float(weight) for weight in weights]


def figures(scores: NDArray[np.float64], labels: NDArray[np.bool_]) -> tuple[float, float]:
    """AUC and balanced accuracy."""
    auc = (np.sign(scores[labels][:, None] - scores[~labels]).mean() + 1) / 2
    return float(auc), float((scores[labels] >= 0.5).mean() + (scores[~labels] < 0.5).mean()) / 2


def main(folder: Path) -> None:
    with (folder / "labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["may_fit"] == "yes"]
    clips = [Footage.whole(Media.from_path(folder / row["file"])) for row in rows]
    features = np.array([features_of(clip) for clip in clips])
    labels, groups = np.array([row["label"] == "1" for row in rows]), np.array([row["group"] for row in rows])
    print("weights, then bias:", np.round(logistic(features, labels), 2))

    scores = np.zeros(len(rows))
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    for held_out in members:
        *fights.WEIGHTS, fights.BIAS = logistic(np.delete(features, held_out, 0), np.delete(labels, held_out))
        scores[held_out] = [fights.fights_in(clips[row]).score for row in held_out]
    draws = np.random.default_rng(0).integers(len(members), size=(RESAMPLES, len(members)))
    resampled = [np.concatenate([members[group] for group in draw]) for draw in draws]
    spread = np.percentile([figures(scores[picked], labels[picked]) for picked in resampled], [2.5, 97.5], axis=0)
    print("AUC, balanced accuracy:", np.round(figures(scores, labels), 3), "95% intervals:", spread.T.round(3).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
