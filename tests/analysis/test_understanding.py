from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.policies.playbook import Playbook
from analysis.questions.understand import understand
from analysis.records import Run
from analysis.suggestions import SUGGESTED_QUESTIONS
from tests.analysis.world import World, event, looks_of
from training.policy_eval import outcomes, summarise
from training.question_files import tasks_in

CASE = looks_of("dock.mp4", "lobby.mp4")
FULL_CHECK = [
    "recognize_scene",
    "detect_anomaly",
    "detect_fire_smoke",
    "detect_violence",
    "detect_fall",
    "detect_weapon",
]


def ask(question: str, world: World | None = None) -> Run:
    world = world or World(CASE)
    return world.run(understand(question, world.looks)).model_copy(update={"question": question})


@pytest.mark.parametrize(("name", "least"), [("development", 0.97), ("varied", 0.96)])
def test_model_written_questions_take_a_valid_path(name: str, least: float) -> None:
    report = summarise(name, outcomes(tasks_in(Path(__file__).parent / "questions" / f"{name}.jsonl"), Playbook()))
    assert report.by_kind["all"].whole >= least, report.text()


def test_the_shared_questions_take_a_valid_path(shared: Path) -> None:
    report = summarise("shared", outcomes(tasks_in(shared / "eval" / "questions.jsonl"), Playbook()))
    assert report.by_kind["all"].whole >= 0.95, report.text()


@pytest.mark.parametrize("question", ["Is anything wrong here?", "blorp the fnords", "?", "Help, he's not breathing"])
def test_an_open_or_unknown_question_gets_the_full_check(question: str) -> None:
    run = ask(question)
    assert ([step.tool for step in run.steps], run.verdict, run.findings) == (FULL_CHECK, "clear", [])
    assert run.steps[1].input == {"media": ["dock.mp4", "lobby.mp4"], "scene": "step 1"}


def test_a_reference_picture_is_checked_for_a_hazard_that_is_asked_of_it() -> None:
    question = "Is the man in suspect.jpg in lobby.mp4? Is there a weapon in suspect.jpg?"
    checks = understand(question, looks_of("suspect.jpg", "lobby.mp4")).checks
    assert ("detect_weapon", "suspect.jpg") in {(check.tool, check.media) for check in checks}


def test_every_suggested_question_is_understood() -> None:
    assert not [question for question in SUGGESTED_QUESTIONS if understand(question, CASE).guessed]


def test_a_named_event_reaches_the_anomaly_tool() -> None:
    assert ask("Is anyone climbing the fence at the dock?").steps[1].input["text"] == "anyone climbing the fence"


def test_poses_are_passed_on_only_when_body_language_is_asked_about() -> None:
    assert [step.tool for step in ask("Was there a fight?").steps] == ["detect_violence"]
    world = World(CASE, overrides={"estimate_pose": {"status": "found"}})
    assert ask("Is there a fight, going by their body language?", world).steps[1].input["pose"] == "step 1"


@pytest.mark.parametrize(
    ("question", "asked_back"),
    [
        ("Is there a fire on the garage camera?", '"garage camera"'),
        ("Any smoke in the lobby or the garage?", '"garage"'),
        ("Any fire on camera 5?", '"camera 5"'),
        ("Check roof.mp4 for smoke", '"roof.mp4"'),
        ("Was there a fight at 3pm?", "time of day"),
        ("Was there a fight between 7:00 and 8:00?", "time of day"),
        ("Any fire from 20 to 25 minutes?", "ends at 10:00"),
        ("Any fire from 5 to 15 minutes?", "ends at 10:00"),
        ("Is this man in the lobby?", "Add a picture"),
    ],
)
def test_what_cannot_be_placed_is_asked_back(question: str, asked_back: str) -> None:
    run = ask(question)
    assert (run.verdict, asked_back in run.answer, bool(run.not_examined)) == ("inconclusive", True, True)


@pytest.mark.parametrize(
    ("question", "checks"),
    [
        ("Make sure there is no fire and no weapons at the dock", {"fire_smoke dock", "weapon dock"}),
        (
            "Confirm there's no smoke in the lobby, nobody fell, no guns.",
            {"fire_smoke lobby", "fall lobby", "weapon lobby"},
        ),
        ("I know there's no fire at the dock but is there one in the lobby?", {"fire_smoke lobby"}),
        ("Any fire at the dock, or anywhere else?", {"fire_smoke dock", "fire_smoke lobby"}),
        ("Is he waving something he could attack with at the dock?", {"weapon dock", "violence dock"}),
        ("Someone reported a gun at the dock. Was there a fight?", {"weapon dock", "violence dock"}),
        ("Any smoke at the dock? Did anyone fall off the skip?", {"fire_smoke dock", "fall dock"}),
        ("Any smoke at the dock? Did anyone fall apart from the child?", {"fire_smoke dock", "fall dock"}),
        ("Any smoke at the dock? Did the guard ignore a fight?", {"fire_smoke dock", "violence dock"}),
        ("Any weapons at the dock? Nobody helped the man who fell.", {"weapon dock", "fall dock"}),
        ("I don't want to miss a fall at the dock. Any weapons?", {"weapon dock", "fall dock"}),
        ("Check everything but the lobby for smoke.", {"fire_smoke dock"}),
    ],
)
def test_a_hazard_that_is_asked_about_is_never_dropped(question: str, checks: set[str]) -> None:
    made = {
        f"{check.tool.removeprefix('detect_')} {Path(check.media).stem}" for check in understand(question, CASE).checks
    }
    assert made == checks


@pytest.mark.parametrize(
    ("question", "check"),
    [
        ("and in the lobby?", ("detect_violence", "lobby.mp4", None)),
        ("大厅呢？", ("detect_violence", "lobby.mp4", None)),
        ("was anyone armed then?", ("detect_weapon", "dock.mp4", (90, 120))),
        ("was anyone armed in the lobby then?", ("detect_weapon", "lobby.mp4", None)),
        ("did anyone fall after that?", ("detect_fall", "dock.mp4", (90, 600))),
        ("what about smoke?", ("detect_fire_smoke", "dock.mp4", None)),
        ("how about the first 10 seconds?", ("detect_violence", "dock.mp4", (0, 10))),
    ],
)
def test_a_follow_up_takes_what_it_leaves_unsaid_from_the_run_before(question: str, check: tuple[object, ...]) -> None:
    earlier = ask("Was there a fight at the dock?", World(CASE, [event("violence", 100, 110, "dock.mp4")]))
    assert [(made.tool, made.media, made.span) for made in understand(question, CASE, [earlier]).checks] == [check]


def test_a_search_that_cannot_be_made_is_not_cleared_for_a_hazard_that_it_mentions() -> None:
    assert ask("The car in the picture was later found burnt out. Did it pass the dock?").verdict == "inconclusive"


def test_a_new_question_after_a_narrow_one_covers_the_whole_case() -> None:
    earlier = ask("Was there a fight at the dock in the first minute?")
    assert understand("Is there a fire?", CASE, [earlier]) == understand("Is there a fire?", CASE)


@given(st.text(st.characters(codec="utf-8", categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1, max_size=12))
def test_a_file_of_any_name_can_be_asked_for(stem: str) -> None:
    name = f"x{stem.replace('/', '')}.mp4"
    request = understand(f"Is there a fire in {name}?", looks_of(name, "other.mp4"))
    assert [(check.tool, check.media) for check in request.checks] == [("detect_fire_smoke", name)]


@pytest.mark.parametrize(
    "question",
    [
        "any fire or drowning?",
        "Any fire or asbestos?",
        "Check for guns, alcohol and dogs",
        "Gibt es Feuer oder Hochwasser?",
        "有没有打架或者赌博",
        "Any guns etc?",
        "Any fire? Rats?",
        "is anything wrong apart from the fire?",
        "Anything besides smoke?",
        "Apart from the fire, anything on the footage?",
        "Fire aside, all good?",
        "Don't just look for fire",
        "Did the shelving collapse?",
        "Did she slip something into her bag?",
        "How many people are trapped?",
        "Is the van ABC1234 ramming the wall?",
        "Is he dead?",
        "Thanks, but is the baby breathing",
    ],
)
def test_a_danger_that_no_one_tool_covers_gets_the_full_check(question: str) -> None:
    assert {check.tool for check in understand(question, CASE).checks} >= set(FULL_CHECK)


@pytest.mark.parametrize(
    "question", ["Is that smoke or steam?", "Did she fall and hit her head?", "Were a man and a woman fighting?"]
)
def test_words_that_list_no_second_danger_add_no_check(question: str) -> None:
    assert len({check.tool for check in understand(question, CASE).checks}) == 1


@pytest.mark.parametrize(
    ("question", "span"),
    [
        ("Any fire between 1:00 and the end?", (60, 600)),
        ("Any fire between the start and 2:00?", (0, 120)),
        ("Any fire after the first 2 minutes?", (120, 600)),
        ("Any fire before the last minute?", (0, 600)),
        ("Any fire in all but the first minute?", (0, 600)),
        ("Any fire up to 30 seconds before the end?", (0, 600)),
        ("Any fire within 2 minutes of 5:00?", (0, 600)),
        ("Any fire in the first 30 seconds? And later?", (0, 600)),
        ("Any smoke about 5 m from the door?", (0, 600)),
        ("Did a man in his 20s to 30s fall?", (0, 600)),
        ("Was anyone on the floor for 2 to 3 minutes?", (0, 600)),
        ("Did a fight break out at the last minute?", (0, 600)),
        ("The guard left at 2:00. Was there any fire?", (0, 600)),
        ("I watched the first minute. Any fire?", (0, 600)),
        ("最后一分钟之前有没有着火", (0, 600)),
    ],
)
def test_a_time_never_narrows_to_less_than_was_meant(question: str, span: tuple[float, float]) -> None:
    assert {check.extent(CASE) for check in understand(question, CASE).checks} == {span}


@pytest.mark.parametrize(
    "question",
    [
        "Any fire, not just in the lobby?",
        "Any fire, especially in the lobby?",
        "Any fire in the lobby or the boiler room?",
        "Has the lobby fire spread?",
        "I'm in the lobby. Is there a fire?",
        "The lobby camera is broken. Any fire?",
        "Is he holding a kitchen knife?",
        "Did anyone fall after leaving the lobby?",
        "大厅以外有没有着火",
    ],
)
def test_a_place_named_in_passing_narrows_nothing(question: str) -> None:
    looks = looks_of("dock.mp4", "lobby.mp4", "kitchen.mp4")
    assert {check.media for check in understand(question, looks).checks} == set(looks)


@pytest.mark.parametrize(
    "question",
    [
        "Is there a fire on the old mill camera?",
        "Has something gone wrong? Try on the school camera.",
        "Is there a fire anywhere? It would be on the boiler room camera.",
        "Is there a fire anywhere, especially on the boiler room camera?",
    ],
)
def test_a_camera_that_the_case_lacks_is_never_cleared_and_the_rest_are_still_checked(question: str) -> None:
    run = ask(question)
    assert run.verdict == "inconclusive"
    assert {media for step in run.steps for media in step.result.examined} == set(CASE)


@pytest.mark.parametrize("words", ["on the security camera", "in the live feed", "by the man on camera"])
def test_words_that_name_no_camera_ask_nothing_back(words: str) -> None:
    assert not understand(f"Is there a fire {words}?", CASE).ask_backs
