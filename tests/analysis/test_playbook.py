from hypothesis import given
from hypothesis import strategies as st

from analysis.request import HAZARD_TOOLS, Check, Request
from tests.analysis.world import World, asking, event, looks_of
from tool_runtime.results import Finding, Hazard, Hint

EVENTS = st.builds(
    lambda hazard, start_s, length_s, media: event(hazard, start_s, start_s + length_s, media),
    st.sampled_from(list(HAZARD_TOOLS)),
    st.integers(0, 3500),
    st.integers(0, 90),
    st.sampled_from(["yard.mp4", "hall.mp4"]),
)


def test_a_fight_is_followed_up_over_its_own_span() -> None:
    run = World(events=[event("violence", 100, 110), event("fall", 112, 115)]).run(asking("detect_violence"))
    window = {"media": "yard.mp4", "start_s": 95, "end_s": 120}
    assert [(step.tool, step.input) for step in run.steps[1:]] == [("detect_weapon", window), ("detect_fall", window)]
    assert ([found.hazard for found in run.findings], run.not_examined) == (["violence", "fall"], [])


def test_a_hint_is_followed_when_the_question_is_about_something_else() -> None:
    looks = looks_of("yard.mp4", hints=[Hint(hazard="fire", score=0.8, start_s=300, end_s=320)])
    run = World(looks, [event("fire", 300, 320)]).run(asking("count_crowd"))
    assert (run.verdict, [step.tool for step in run.steps]) == ("incident", ["count_crowd", "detect_fire_smoke"])


def test_a_hazard_outside_the_span_asked_about_is_told_apart() -> None:
    looks = looks_of("yard.mp4", hints=[Hint(hazard="fire", score=0.8, start_s=300, end_s=320)])
    run = World(looks, [event("fire", 300, 320)]).run(Request((Check("detect_fire_smoke", "yard.mp4", (0, 10)),)))
    assert "Fire found in yard.mp4 from 5:00 to 5:20" in run.answer
    assert "No sign of fire or smoke in yard.mp4 from 0:00 to 0:10." in run.answer


def test_a_hundred_fights_leave_no_lead_open() -> None:
    fights = [event("violence", start_s, start_s + 5) for start_s in range(0, 36000, 360)]
    run = World(looks_of("yard.mp4", duration_s=36000), fights).run(asking("detect_violence"))
    assert (len(run.findings), run.not_examined, len(run.steps)) == (100, [], 9)


def test_hints_in_sixty_files_share_calls_to_fit_the_limit() -> None:
    hazards: list[Hazard] = ["fall", "weapon"]
    hints = [Hint(hazard=hazard, score=0.7, start_s=50, end_s=60) for hazard in hazards]
    run = World(looks_of(*(f"{n}.mp4" for n in range(60)), hints=hints)).run(Request())
    assert (run.not_examined, {step.tool for step in run.steps}) == ([], {"detect_fall", "detect_weapon"})


def test_a_found_segment_is_narrowed_to_a_frame() -> None:
    segment = Finding(label="van", score=0.7, media="yard.mp4", start_s=40, end_s=50, at_s=45)
    world = World(overrides={"find_segment": {"status": "found", "findings": [segment]}})
    run = world.run(Request((Check("find_segment", "yard.mp4", arguments={"text": "van"}),)))
    assert (run.steps[1].tool, run.steps[1].input["text"], run.steps[1].input["start_s"]) == ("find_frame", "van", 35)


@given(st.lists(EVENTS, max_size=25))
def test_every_hinted_event_is_found_with_no_lead_left_and_no_call_wasted(events: list[Finding]) -> None:
    looks = looks_of("yard.mp4", "hall.mp4", duration_s=3600)
    for found in events:
        looks[found.media].hints.append(Hint.model_validate(found.model_dump()))
    run = World(looks, events).run(asking("detect_fall"))
    assert {(found.media, found.hazard) for found in run.findings} == {(found.media, found.hazard) for found in events}
    assert run.not_examined == []
    assert all(step.result.status != "failed" for step in run.steps)
