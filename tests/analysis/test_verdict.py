"""The verdict follows from what the tools saw, whatever a policy says."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.limits import MAX_MISTAKES, MAX_STEPS
from analysis.request import AskBack, Check, Request
from tests.analysis.world import TOOLS, Scripted, World, asking, call, event, looks_of
from tool_runtime.results import Hint, Unexamined

FIRE = asking("detect_fire_smoke")
SPANS = st.tuples(st.integers(0, 9), st.integers(1, 10)).map(lambda pair: (pair[0], min(10, sum(pair))))


def test_a_clear_report_names_what_and_where() -> None:
    run = World().run(asking("detect_fire_smoke", "detect_fall"))
    assert (run.verdict, run.answer) == ("clear", "Clear of fire or smoke and falls in yard.mp4 from 0:00 to 10:00.")


def test_a_range_to_the_end_of_a_file_that_is_cut_short_is_not_cleared() -> None:
    missing = Unexamined(media="yard.mp4", start_s=600, end_s=900, why="the file is cut short")
    looks = {"yard.mp4": looks_of("yard.mp4")["yard.mp4"].model_copy(update={"unseen": [missing]})}
    run = World(looks).run(Request((Check("detect_fire_smoke", "yard.mp4", (10, 600)),)))
    assert (run.verdict, run.not_examined) == ("inconclusive", [missing])


def test_one_search_does_not_settle_a_similar_one() -> None:
    texts = ["a man in a red jacket", "a man in a blue jacket", "a man"]
    run = World().run(Request(tuple(Check("detect_anomaly", "yard.mp4", None, {"text": text}) for text in texts)))
    assert [step.input["text"] for step in run.steps] == texts


def test_a_model_that_declares_all_clear_without_looking_is_inconclusive() -> None:
    run = World().run(FIRE, Scripted([]))
    assert run.verdict == "inconclusive"
    assert "All clear" not in run.answer
    assert [(gap.what, gap.start_s, gap.end_s) for gap in run.not_examined] == [("fire or smoke", 0, 600)]


def test_a_model_that_stops_after_the_fight_leaves_its_leads_listed() -> None:
    run = World(events=[event("violence", 20, 30)]).run(asking("detect_violence"), Scripted([call("detect_violence")]))
    assert run.verdict == "incident"
    assert {(gap.what, gap.start_s, gap.end_s) for gap in run.not_examined} == {("weapons", 20, 30), ("falls", 20, 30)}


def test_an_unfollowed_hint_prevents_clear() -> None:
    world = World(looks_of("yard.mp4", hints=[Hint(hazard="fall", score=0.6, start_s=5, end_s=8)]))
    assert world.run(FIRE, Scripted([call("detect_fire_smoke")])).verdict == "inconclusive"
    assert world.run(FIRE).verdict == "clear"


def test_checking_one_of_two_files_does_not_clear_both() -> None:
    request = Request(FIRE.checks + asking("detect_fire_smoke", media="hall.mp4").checks)
    run = World(looks_of("yard.mp4", "hall.mp4")).run(request, Scripted([call("detect_fire_smoke")]))
    assert (run.verdict, [gap.media for gap in run.not_examined]) == ("inconclusive", ["hall.mp4"])


def test_a_search_for_a_knife_does_not_clear_weapons() -> None:
    run = World().run(asking("detect_weapon"), Scripted([call("detect_weapon", text="knife")]))
    assert run.verdict == "inconclusive"


@pytest.mark.parametrize(("text", "verdict"), [("axe bat", "inconclusive"), ("bats or an axe", "clear")])
def test_each_named_weapon_must_be_searched_for_on_its_own(text: str, verdict: str) -> None:
    request = Request((Check("detect_weapon", "yard.mp4", arguments={"text": "axe, bat"}),))
    assert World().run(request, Scripted([call("detect_weapon", text=text)])).verdict == verdict


@pytest.mark.parametrize("status", ["failed", "inconclusive"])
def test_a_check_that_did_not_settle_is_listed_with_its_cause(status: str) -> None:
    run = World(overrides={"detect_fire_smoke": {"status": status, "summary": "Too blurred."}}).run(FIRE)
    assert (run.verdict, len(run.steps)) == ("inconclusive", 1)
    assert "Too blurred" in run.not_examined[0].why


def test_a_failed_helper_does_not_prevent_clear() -> None:
    request = Request((Check("recognize_scene", "yard.mp4", origin="helper"), Check("detect_anomaly", "yard.mp4")))
    run = World(overrides={"recognize_scene": {"status": "failed"}}).run(request)
    assert (run.verdict, run.steps[1].input) == ("clear", {"media": "yard.mp4"})


def test_a_gap_in_the_recording_matters_only_within_the_span_asked_about() -> None:
    world = World()
    gap = Unexamined(media="yard.mp4", start_s=100, end_s=160, why="nothing was recorded")
    world.looks["yard.mp4"].unseen.append(gap)
    assert (world.run(FIRE).verdict, world.run(FIRE).not_examined) == ("inconclusive", [gap])
    assert world.run(Request((Check("detect_fire_smoke", "yard.mp4", (0, 90)),))).verdict == "clear"


def test_a_missing_tool_is_said_plainly_and_nothing_else_is_run() -> None:
    tools = {name: tool for name, tool in TOOLS.items() if name != "read_plates"}
    run = World(tools=tools).run(asking("read_plates"))
    assert (run.verdict, run.steps) == ("inconclusive", [])
    assert "read_plates is not installed" in run.answer


def test_a_question_that_is_asked_back_is_never_cleared() -> None:
    run = World().run(Request(FIRE.checks, (AskBack.about("roof", "no such file", "Which file?"),)))
    assert (run.verdict, run.answer.endswith("Which file?")) == ("inconclusive", True)


def test_a_question_about_no_hazard_is_answered() -> None:
    assert World().run(asking("count_crowd")).verdict == World().run(Request()).verdict == "answered"


def test_a_hazard_that_two_steps_saw_is_cited_once() -> None:
    turns = [call("detect_fire_smoke", start_s=22, end_s=25), call("detect_fire_smoke")]
    run = World(events=[event("fire", 20, 30)]).run(FIRE, Scripted(turns))
    assert [(found.start_s, found.end_s) for found in run.findings] == [(20, 30)]


def test_a_fire_that_the_anomaly_tool_also_saw_is_not_reported_as_absent() -> None:
    events = [event("anomaly", 0, 60).model_copy(update={"label": "fire"}), event("fire", 20, 30)]
    run = World(events=events).run(asking("detect_anomaly", "detect_fire_smoke"))
    assert run.answer.startswith("Fire found in yard.mp4 from 0:00 to 1:00 (score")
    assert "no sign" not in run.answer.lower()


def test_mistakes_become_observations_and_can_be_mended() -> None:
    turns = ["um", call("no_such_tool"), call("detect_fire_smoke", colour=1), *[call("detect_fire_smoke")] * 2]
    run = World().run(FIRE, Scripted(turns))
    assert [step.result.status for step in run.steps] == ["failed", "failed", "failed", "not_found", "failed"]
    assert ("Step 4 already" in run.steps[-1].result.summary, run.verdict) == (True, "clear")


def test_a_model_that_loops_or_never_ends_is_stopped() -> None:
    assert len(World().run(FIRE, Scripted([call("zoom")] * 99)).steps) == 1 + MAX_MISTAKES
    assert len(World().run(FIRE, Scripted([call("zoom", end_s=n) for n in range(99)])).steps) == MAX_STEPS


@given(SPANS, st.lists(SPANS, max_size=4, unique=True))
def test_what_is_not_examined_is_exactly_what_no_call_covered(
    asked: tuple[int, int], spans: list[tuple[int, int]]
) -> None:
    turns = [call("detect_fall", start_s=start_s, end_s=end_s) for start_s, end_s in spans]
    run = World().run(Request((Check("detect_fall", "yard.mp4", asked),)), Scripted(turns))
    missed = set(range(*asked)).difference(*(range(*span) for span in spans))
    assert {second for gap in run.not_examined for second in range(int(gap.start_s), int(gap.end_s))} == missed
    assert run.verdict == ("inconclusive" if missed else "clear")
