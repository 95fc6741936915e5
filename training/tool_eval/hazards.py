"""The sets that ask whether something happened."""

from collections.abc import Iterator, Sequence

import numpy as np

from analysis.agent import investigate
from analysis.policies.load import load_policy
from analysis.records import Run
from tool_runtime.errors import InputError
from tool_runtime.media.source import library_of
from training.tool_eval.figures import Figure, auc, balanced, figure, held_out_calls, share_right
from training.tool_eval.sets import Row, call

OPEN_QUESTION = "Is anything wrong here?"
TRUTHS = {"1": True, "fire": True, "smoke": True, "0": False, "none": False}


def detection(tool: str, rows: Sequence[Row]) -> Iterator[Figure]:
    """An inconclusive result counts as wrong."""
    truths = [_truth(row) for row in rows]
    results = [call(tool, media=str(row.path)) for row in rows]
    right = [r.status == ("found" if truth else "not_found") for r, truth in zip(results, truths, strict=True)]
    if len(set(truths)) == 2:
        scores = np.array([result.score for result in results])
        yield figure("AUC", rows, auc, truths, scores)
        calls = held_out_calls(np.array(truths, float), scores, [row.group for row in rows])
        held = (calls == truths) & [result.status != "inconclusive" for result in results]
        yield figure("cross-validated balanced accuracy", rows, balanced, truths, held, right=held.tolist())
    yield figure("balanced accuracy", rows, balanced, truths, right, right=right)


def verdicts(rows: Sequence[Row]) -> Iterator[Figure]:
    for name, truth, verdict in (("caught", True, "incident"), ("cleared", False, "clear")):
        if side := [row for row in rows if _truth(row) == truth]:
            yield share_right(name, side, [_verdict(row) == verdict for row in side])


def _verdict(row: Row) -> str:
    events = investigate(OPEN_QUESTION, library_of([row.path]), load_policy("playbook"))
    return next(event.verdict for event in events if isinstance(event, Run))


def _truth(row: Row) -> bool:
    if row.label.lower() not in TRUTHS:
        raise InputError(f"{row.path}: its label is {row.label!r}, which is none of {', '.join(TRUTHS)}")
    return TRUTHS[row.label.lower()]
