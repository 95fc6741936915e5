from typing import Any

import pytest

from analysis.episode import Episode
from analysis.records import Decision, Step
from analysis.request import Check, Request
from tests.analysis.world import event, looks_of
from tool_runtime.tools.registry import tools
from training.grading import grade
from training.sandbox.world import World
from training.tasks import Grade, Task, Wanted

Call = tuple[str, dict[str, Any]]
LOOKS = looks_of("yard.mp4", "hall.mp4")
FALL: Call = ("detect_fall", {})
EARLY_FALL: Call = ("detect_fall", {"media": ["yard.mp4"], "end_s": 10})
OPEN: list[Call] = [("recognize_scene", {}), ("detect_anomaly", {})]
LEADS = ("detect_weapon", "detect_fall", "detect_fire_smoke")
FIGHT = World(LOOKS, [event("violence", 100, 110)])


def graded(calls: list[Call], path: list[Wanted], world: World | None = None) -> Grade:
    world = world or World(LOOKS)
    episode = start = Episode("?", Request((Check("detect_violence", "yard.mp4"),)), LOOKS, tools())
    for tool, given in calls:
        call = Decision(thought="", tool=tool, input={"media": "yard.mp4", **given})
        episode = episode.after(call, episode.objection(call) or world(call, [step.result for step in episode.steps]))
    steps: tuple[Step, ...] = episode.steps
    return grade(Task("t", "any", start, world, (tuple(path),), "incident"), steps)


def wanted(*calls: Call) -> list[Wanted]:
    return [Wanted(tool, {"media": "yard.mp4", **given}) for tool, given in calls]


def after_a_fight(*calls: Call) -> Grade:
    leads = [Wanted(tool, {"media": "yard.mp4"}, covers=(100, 110)) for tool in LEADS]
    return graded([("detect_violence", {}), *calls], [*wanted(("detect_violence", {})), *leads], FIGHT)


@pytest.mark.parametrize(
    ("calls", "path", "right"),
    [
        ([EARLY_FALL], [FALL], (True, True, True)),
        ([FALL], [EARLY_FALL], (True, True, False)),
        ([("zoom", {}), FALL], [FALL], (True, True, True)),
        ([FALL, FALL], [FALL], (True, False, False)),
        ([("detect_weapon", {})], [FALL], (True, False, True)),
        ([], [FALL], (False, False, False)),
        ([FALL], [], (False, False, False)),
        ([*OPEN, FALL], OPEN, (True, True, True)),
        ([*OPEN, ("detect_fall", {"media": "hall.mp4"})], OPEN, (True, False, False)),
        (OPEN[::-1], OPEN, (True, False, True)),
        (
            [("find_segment", {"text": "a white van arriving"})],
            [("find_segment", {"text": "white van arrives"})],
            (True,) * 3,
        ),
        ([("find_segment", {"text": "red van"})], [("find_segment", {"text": "white van"})], (True, True, False)),
    ],
)
def test_calls_are_graded_against_a_path(calls: list[Call], path: list[Call], right: tuple[bool, ...]) -> None:
    result = graded(calls, wanted(*path))
    assert (result.decision, result.tool, result.input) == right


def test_leads_may_be_followed_in_any_order_over_any_covering_span() -> None:
    result = after_a_fight((LEADS[2], {}), (LEADS[0], {"start_s": 100, "end_s": 110}), (LEADS[1], {"start_s": 50}))
    assert (result.whole, result.right, result.stopped_early) == (True, True, False)


def test_a_lead_followed_over_half_of_its_span_is_an_early_stop() -> None:
    result = after_a_fight((LEADS[0], {}), (LEADS[1], {}), (LEADS[2], {"start_s": 105}))
    assert (result.whole, result.complete, result.stopped_early) == (False, False, True)


def test_a_wanted_call_is_credited_once_and_navigation_never() -> None:
    result = graded([("browse", {}), FALL, ("detect_fall", {"start_s": 0})], wanted(FALL))
    assert [call.tool + call.input for call in result.calls] == [0, 2, 0]


@pytest.mark.parametrize(
    "call",
    [
        ("detect_ghosts", {}),
        ("detect_fall", {"media": "roof.mp4"}),
        ("detect_fall", {"colour": "red"}),
        ("detect_fall", {"start_s": 700}),
        ("detect_violence", {"pose": "step 4"}),
        ("match_person", {"query": "nobody.jpg"}),
    ],
)
def test_an_invalid_call_is_an_error(call: Call) -> None:
    assert graded([call], wanted(FALL)).calls[0].error


def test_a_tool_that_breaks_is_not_the_policys_error() -> None:
    result = graded([FALL], wanted(FALL), World(LOOKS, failures={"detect_fall": "Out of memory."}))
    assert (result.calls[0].error, result.whole) == (False, True)
