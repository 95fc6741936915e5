"""A reading may check more than was asked, but never less."""

from pathlib import Path

import pytest

from analysis.questions.understand import understand
from tests.analysis.world import World, looks_of

CASE = looks_of("dock.mp4", "lobby.mp4", "roof.mp4")


def covered(question: str, tool: str) -> set[tuple[str, object]]:
    checks = understand(question, CASE).checks
    return {(Path(check.media).stem, check.span) for check in checks if check.tool == tool}


def is_checked(*questions: str, camera: str = "roof", at_s: float = 270, tool: str = "detect_fire_smoke") -> bool:
    """By the last question, which follows up the others."""
    earlier = [World(CASE).run(understand(q, CASE)).model_copy(update={"question": q}) for q in questions[:-1]]
    return any(
        (check.tool, check.media) == (tool, f"{camera}.mp4")
        and (not check.span or check.span[0] <= at_s <= check.span[1])
        for check in understand(questions[-1], CASE, earlier).checks
    )


@pytest.mark.parametrize(
    "question",
    [
        "Is there smoke or not on the roof?",
        "Any fire at the dock, if not the roof?",
        "Don't skip the roof. Any fire?",
        "Ignore all cameras except the roof. Any fire?",
        "Ignore the roof. Actually no, include it. Any fire?",
        "是不是屋顶着火了？",
        "Brennt es nicht auf dem Dach?",
    ],
)
def test_a_negative_before_a_camera_need_not_leave_it_out(question: str) -> None:
    assert is_checked(question)


@pytest.mark.parametrize("question", ["Any fire, but not on the roof?", "Any fire at the dock, not the roof?"])
def test_a_camera_that_is_set_aside_is_left_out(question: str) -> None:
    assert (is_checked(question), is_checked(question, camera="dock")) == (False, True)


@pytest.mark.parametrize(
    "question",
    [
        "Any fire, e.g. in the lobby?",
        "Any fire, particularly around 3:00?",
        "Gibt es Feuer, nicht nur in der Lobby?",
        "Any fire away from the dock?",
        "Any fire without the first minute?",
        "Reception called. Any fire?",
        "Any fire? The first 2 minutes are black.",
        "Any fire at the dock or rooof?",
    ],
)
def test_a_camera_or_time_that_is_only_mentioned_confines_nothing(question: str) -> None:
    assert is_checked(question)


@pytest.mark.parametrize(
    "when", ["3:00 -> 5:00", "3:00-end", "aftr 3:00", "by 5:00", "after the van arrives at 3:00", "4-5 and 8-9 min"]
)
def test_a_stretch_is_not_cut_down_to_one_end(when: str) -> None:
    assert is_checked(f"Any fire {when}?")


@pytest.mark.parametrize(
    "questions",
    [
        ("Any fire at the dock?", "now the other two"),
        ("Any fire at the dock?", "und die anderen?"),
        ("Any fire at the dock?", "same for the roof, plus weapons"),
        ("Any fire in the first minute?", "and after that?"),
        ("Any fire in the first minute?", "keep going"),
        ("Any fights at the dock?", "and fire, especially in the lobby?"),
        ("Any falls on the roof? Any fights at the dock?", "any fire there?"),
    ],
)
def test_a_follow_up_that_asks_for_more_is_not_held_to_the_old_limits(questions: tuple[str, ...]) -> None:
    assert is_checked(*questions)


@pytest.mark.parametrize(
    "question",
    [
        "Check everything except fire",
        "Apart from weapons, check for fire too",
        "We know someone had a knife, find it, and check for fire",
    ],
)
def test_a_hazard_that_is_not_set_aside_is_checked(question: str) -> None:
    assert is_checked(question, tool="detect_weapon")


@pytest.mark.parametrize(
    ("question", "cameras"),
    [
        ("Is there a fire at the dock? What about the lobby?", "dock lobby"),
        ("Any smoke at the dock? The lobby too.", "dock lobby"),
        ("Is the dock free of fire? Is the lobby?", "dock lobby"),
        ("Check the lobby. Any fire at the dock?", "dock lobby"),
        ("Any fire? Check the dock. And the roof.", "dock roof"),
        ("Any fire at the dock? It could be the roof.", "dock roof"),
        ("dock.mp4有火吗？lobby.mp4呢？", "dock lobby"),
        ("Any smoke at the dock? And the rest?", "dock lobby roof"),
        ("Any fire at the dock? Repeat for each camera.", "dock lobby roof"),
        ("The alarm went off in the lobby. Is there a fire somewhere?", "dock lobby roof"),
        ("Besides the dock, also check the roof for fire", "dock lobby roof"),
        ("Is the dock the only place with a fire?", "dock lobby roof"),
        ("The guard was in the lobby. Any fire at the dock?", "dock"),
        ("Any fire at the dock? Ignore the lobby.", "dock"),
    ],
)
def test_a_camera_added_in_another_sentence_is_checked(question: str, cameras: str) -> None:
    assert covered(question, "detect_fire_smoke") == {(camera, None) for camera in cameras.split()}


@pytest.mark.parametrize(
    ("question", "spans"),
    [
        ("Any fights at the dock from 0:10 to 0:20? What about 2:00 to 3:00?", {(10, 20), (120, 180)}),
        ("Any fights at the dock between 1:00 and 2:00, or at any other time?", {None}),
        ("Up to 4:00 all was calm. Was there a fight at the dock?", {None}),
        ("Did the man who entered at 1:00 start a fight at the dock?", {None}),
    ],
)
def test_a_time_that_is_not_the_only_one_confines_nothing(question: str, spans: set[object]) -> None:
    assert covered(question, "detect_violence") == {("dock", span) for span in spans}


@pytest.mark.parametrize("question", ["Any fire? And someone is screaming.", "Any fire, or a car driving into a wall?"])
def test_a_second_worry_in_many_words_gets_the_full_check(question: str) -> None:
    assert covered(question, "detect_anomaly")
