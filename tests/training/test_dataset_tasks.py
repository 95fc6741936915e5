from pathlib import Path

import pytest

from analysis.records import Decision
from tests import footage
from tests.training.reviewed import fight, frozen, step, trajectory
from tool_runtime.index.look import first_look
from tool_runtime.media.source import Media
from tool_runtime.results import Hint
from training.datasets import tasks_of
from training.datasets.lines import line_of
from training.datasets.tasks import task_of
from training.grading import grade
from training.trajectories import Source, Trajectory


def call(tool: str, **given: object) -> Decision:
    return Decision(thought="", tool=tool, input={"media": "yard.mp4", **given})


def hinted() -> Trajectory:
    item = trajectory(1, steps=[step("detect_fire_smoke"), step("detect_fall", start_s=5, end_s=25)])
    item.sources[0].look.hints = [Hint(hazard="fall", score=0.6, start_s=10, end_s=15)]
    return item


@pytest.mark.parametrize(
    "item",
    [
        trajectory(1),
        fight(1),
        hinted(),
        trajectory(1, steps=[], verdict="answered"),
        trajectory(1, steps=[], verdict="inconclusive"),
        trajectory(1, steps=[step("recognize_scene", (0, 1)), step("detect_anomaly", scene="step 1")]),
    ],
)
def test_the_reviewed_path_is_whole_and_right(item: Trajectory) -> None:
    graded = grade(task_of(item, {}), item.steps)
    assert graded.whole
    assert graded.right


def test_leads_may_be_followed_in_any_order_but_not_dropped() -> None:
    item = fight(1)
    first, *leads = item.steps
    assert grade(task_of(item, {}), [first, *(step(lead.tool) for lead in reversed(leads))]).whole
    assert not grade(task_of(item, {}), item.steps[:-1]).right


def test_a_part_of_the_file_does_not_pass_for_all_of_it() -> None:
    graded = grade(task_of(trajectory(1), {}), [step("detect_fire_smoke", end_s=30)])
    assert not (graded.whole or graded.verdict)


def test_another_valid_path_is_whole_too() -> None:
    other = [step("detect_fire_smoke", end_s=60), step("detect_fire_smoke", start_s=60)]
    assert not grade(task_of(trajectory(1), {}), other).whole
    assert grade(task_of(trajectory(1, other_paths=[other]), {}), other).whole


def test_each_paraphrase_is_a_task_on_its_items_side(tmp_path: Path) -> None:
    folder = frozen(tmp_path / "1", [trajectory(1, question="Fire?", paraphrases=["Smoke?"])], wish="test")
    assert [(task.id, task.episode.question) for task in tasks_of(folder, "test", {})] == [
        ("1", "Fire?"),
        ("1~1", "Smoke?"),
    ]
    assert not list(tasks_of(folder, "train", {}))


def test_replay_cuts_results_to_the_span_and_never_invents_calm() -> None:
    observe = task_of(fight(1), {}).observe
    assert [(found.start_s, found.end_s) for found in observe(call("detect_violence", start_s=45), []).findings] == [
        (45, 50)
    ]
    assert observe(call("detect_weapon", start_s=40, end_s=50), []).status == "not_found"
    wider = observe(call("detect_weapon", start_s=35), [])
    assert (wider.status, [(gap.start_s, gap.end_s) for gap in wider.not_examined]) == ("inconclusive", [(60, 600)])
    for unknown in (call("read_plates"), call("detect_weapon", end_s=5), call("detect_fall", media="other.mp4")):
        assert observe(unknown, []).status == "failed"


@pytest.mark.parametrize(
    "item",
    [
        trajectory(1, wrong_results=[1], verdict="incident"),
        trajectory(1, verdict="incident"),
        fight(1, wrong_results=[1], verdict="clear"),
    ],
)
def test_a_tool_that_saw_wrongly_teaches_no_verdict(item: Trajectory) -> None:
    task = task_of(item, {})
    assert (task.answer, task.demonstration) == ("", tuple(item.steps))
    assert not grade(task, item.steps).right
    last = line_of(item, "train", False).messages[-1]
    assert last["role"] == "assistant"
    assert "Final Answer" not in last["content"]


def test_the_real_tools_answer_where_the_file_is_at_hand(tmp_path: Path) -> None:
    media = Media.from_path(footage.fire_clip(tmp_path / "yard.mp4", 4, fire_from_s=1))
    item = trajectory(1, sources=[Source(sha256=media.sha256, look=first_look(media))])
    task = task_of(item, {media.sha256: media.path})
    assert task.episode.library == {"yard.mp4": media}
    assert task.observe(call("detect_fire_smoke"), []).status == "found"
    assert task_of(item, {}).observe(call("detect_fire_smoke"), []).status == "not_found"
