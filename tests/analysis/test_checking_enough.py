"""A reading may check more than was asked, but never less."""

import pytest

from analysis.questions.understand import understand
from tests.analysis.world import World, looks_of

CASE = looks_of("dock.mp4", "lobby.mp4", "roof.mp4")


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
