"""The sets that ask where, who, what and how many."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tool_runtime.models.pose import COCO_SIGMAS
from training.tool_eval.figures import Figure, figure, mean, share_right
from training.tool_eval.sets import Row, call


def scene(rows: Sequence[Row]) -> Iterator[Figure]:
    labels = sorted({row.label for row in rows})
    best = [call("recognize_scene", media=str(row.path), labels=labels).findings[:1] for row in rows]
    yield share_right("top-1", rows, [[f.label for f in b] == [row.label] for b, row in zip(best, rows, strict=True)])


def plate(rows: Sequence[Row]) -> Iterator[Figure]:
    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text.upper()).replace("O", "0")

    def read(row: Row) -> list[str]:
        return [plain(finding.text or "") for finding in call("read_plates", media=str(row.path)).findings[:3]]

    yield share_right("exact", rows, [plain(row.label) in read(row) for row in rows])


def crowd(rows: Sequence[Row]) -> Iterator[Figure]:
    def error(row: Row) -> float:
        peak = call("count_crowd", media=str(row.path)).findings[:1]
        return abs(sum(finding.count or 0 for finding in peak) - float(row.label))

    for source in dict.fromkeys(row.extra.get("source", "all") for row in rows):
        some = [row for row in rows if row.extra.get("source", "all") == source]
        yield figure(f"mean absolute error, {source}", some, mean, [error(row) for row in some])


def rank_one(tool: str, key: str, asking: tuple[int, ...], rows: Sequence[Row]) -> Iterator[Figure]:
    """Rows whose `extra[key]` is in `asking` are each looked for among all the rest."""
    queries = [row for row in rows if row.extra.get(key) in asking]
    gallery = [row for row in rows if row.extra.get(key) not in asking]
    labels = {row.path.name: row.label for row in gallery}

    def nearest(query: Row) -> str | None:
        candidates = call(tool, query=str(query.path), media=[str(row.path) for row in gallery]).candidates
        return labels[candidates[0].media] if candidates else None

    yield share_right("rank-1", queries, [nearest(query) == query.label for query in queries])


def pose(rows: Sequence[Row]) -> Iterator[Figure]:
    people_rows, found = [], []
    for row in rows:
        guesses = [np.array(f.keypoints) for f in call("estimate_pose", media=str(row.path)).findings if f.keypoints]
        for person in row.extra["people"]:
            if person["box"][3] >= 100 and np.count_nonzero(person["keypoints"][2::3]) >= 8:
                people_rows.append(row)
                found.append(any(_keypoint_similarity(person, guess) >= 0.5 for guess in guesses))
    yield share_right("people found", people_rows, found)


def _keypoint_similarity(person: dict[str, Any], guess: np.typing.NDArray[np.float64]) -> float:
    """COCO's OKS."""
    truth = np.reshape(person["keypoints"], (17, 3))
    squared_px = ((truth[:, :2] - guess[:, :2]) ** 2).sum(axis=1)
    return float(np.exp(-squared_px / (2 * person["area"] * (2 * COCO_SIGMAS) ** 2))[truth[:, 2] > 0].mean())
