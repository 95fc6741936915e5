import json
from dataclasses import replace
from pathlib import Path

import pytest

from analysis.policies.playbook import Playbook
from tests.analysis.world import Scripted, call, event
from tool_runtime.errors import InputError
from training.policy_eval import outcome_of, outcomes, summarise
from training.question_files import tasks_in
from training.sandbox import tasks
from training.sandbox.world import World

FALL = {"tool": "detect_fall", "input": {"media": "yard.mp4"}}
LINE = {"question": "Did anyone fall?", "media": ["yard.mp4"]}


def test_any_valid_path_counts_and_scores_are_given_by_kind(tmp_path: Path) -> None:
    lines = [LINE | {"kind": "single", "paths": [[], [FALL]]}, LINE | {"kind": "none", "paths": [[]]}]
    (path := tmp_path / "questions.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, lines)).encode("utf-8-sig"))
    report = summarise("scripted", outcomes(tasks_in(path), Scripted([call("detect_fall")])))
    assert {kind: scores.whole for kind, scores in report.by_kind.items()} == {"single": 1, "none": 0, "all": 0.5}
    assert report.by_kind["all"].whole_interval == pytest.approx((0.0945, 0.9055), abs=1e-3)
    assert 'Missed "Did anyone fall?": detect_fall' in report.text()


def test_a_bad_line_is_named(tmp_path: Path) -> None:
    (path := tmp_path / "questions.jsonl").write_text('\n{"question": "Fire?", "media": ["a.mp4"]}\n')
    with pytest.raises(InputError, match="line 2: paths"):
        tasks_in(path)


def test_a_policy_is_never_given_the_true_request(tmp_path: Path) -> None:
    (path := tmp_path / "questions.jsonl").write_text(json.dumps(LINE | {"question": "Any fire?", "paths": [[FALL]]}))
    [outcome] = outcomes(tasks_in(path), Playbook())
    assert ([made.tool for made in outcome.calls], outcome.grade.whole) == (["detect_fire_smoke"], False)


def test_cascades_that_lack_their_last_step_are_counted_as_early_stops() -> None:
    drawn = tasks("validation", 60)
    cascades = [task for task in drawn if task.kind == "cascade" and task.demonstration[-1].tool != "find_frame"]
    report = summarise("hasty", [outcome_of(task, task.demonstration[:-1]) for task in cascades])
    assert report.early_stops.count == report.early_stops.of == len(cascades) > 10
    assert report.by_kind["cascade"].whole == 0


def test_a_question_that_is_misread_can_end_in_a_false_clear(tmp_path: Path) -> None:
    (path := tmp_path / "questions.jsonl").write_text(json.dumps(LINE | {"question": "Any fire?", "paths": [[FALL]]}))
    [task] = tasks_in(path)
    fallen = replace(task, observe=World(task.episode.looks, [event("fall", 5, 9)]), verdict="incident")
    report = summarise("playbook", outcomes([fallen], Playbook()))
    assert (report.false_clears.count, report.by_kind["all"].verdict) == (1, 0)
