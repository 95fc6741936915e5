import json
from pathlib import Path

import pytest

from tests.analysis.world import TOOLS, Scripted, call
from tool_runtime.errors import InputError
from training.policy_eval import Call, evaluate_policy, judge

FALL = Call(tool="detect_fall", input={"media": "yard.mp4"})
EARLY_FALL = Call(tool="detect_fall", input={"media": ["yard.mp4"], "end_s": 10})
OPEN = [Call(tool=tool, input={"media": "yard.mp4"}) for tool in ("recognize_scene", "detect_anomaly")]


@pytest.mark.parametrize(
    ("calls", "path", "right"),
    [
        ([EARLY_FALL], [FALL], (True, True, True)),
        ([FALL], [EARLY_FALL], (True, True, False)),
        ([Call(tool="zoom"), FALL], [FALL], (True, True, True)),
        ([FALL, FALL], [FALL], (True, False, False)),
        ([], [FALL], (False, False, False)),
        ([FALL], [], (False, False, False)),
        ([*OPEN, FALL], OPEN, (True, True, True)),
        ([*OPEN, Call(tool="detect_fall", input={"media": "hall.mp4"})], OPEN, (True, False, False)),
        (OPEN[::-1], OPEN, (True, False, False)),
    ],
)
def test_calls_are_judged_against_a_path(calls: list[Call], path: list[Call], right: tuple[bool, ...]) -> None:
    assert judge(calls, path) == right


def test_any_valid_path_counts_and_scores_are_given_by_kind(tmp_path: Path) -> None:
    line = {"question": "Did anyone fall?", "media": ["yard.mp4"]}
    lines = [line | {"kind": "single", "paths": [[], [FALL.model_dump()]]}, line | {"kind": "none", "paths": [[]]}]
    (path := tmp_path / "questions.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, lines)).encode("utf-8-sig"))
    report = evaluate_policy(path, Scripted([call("detect_fall")]), TOOLS)
    assert {kind: scores.whole for kind, scores in report.by_kind.items()} == {"single": 1, "none": 0, "all": 0.5}
    assert report.by_kind["all"].whole_interval == pytest.approx((0.0945, 0.9055), abs=1e-3)
    assert 'Missed "Did anyone fall?": detect_fall' in report.text()


def test_a_bad_line_is_named(tmp_path: Path) -> None:
    (path := tmp_path / "questions.jsonl").write_text('\n{"question": "Fire?", "media": ["a.mp4"]}\n')
    with pytest.raises(InputError, match="line 2: paths"):
        evaluate_policy(path, Scripted([]), TOOLS)
