import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.questions.marks import Marks, Stretch
from analysis.questions.times import lift_times
from analysis.wording import clock


def stretches(text: str) -> list[Stretch]:
    marks = Marks()
    return [mark for mark in marks.within(lift_times(text, marks)) if isinstance(mark, Stretch)]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("between 2 and 3 minutes", (120, 180)),
        ("from 30 to 2 minutes", (30, 120)),
        ("from 2 minutes 30 to 3 minutes", (150, 180)),
        ("1m30s-2m", (90, 120)),
        ("from 1,5 to 2.5 s", (1.5, 2.5)),
        ("from 40 s to 10 s", (10, 40)),
        ("from the start until 20 seconds", (0, 20)),
        ("between the 5th and 15th second", (5, 15)),
        ("the first twenty-five seconds", (0, 25)),
        ("the last minute and a half", (510, 600)),
        ("the second minute", (60, 120)),
        ("at 1:30", (85, 95)),
        ("一分二十秒到两分钟", (80, 120)),
        ("最后半分钟", (570, 600)),
    ],
)
def test_a_time_is_read(text: str, span: tuple[float, float]) -> None:
    assert [(found.span(600), found.wall_clock) for found in stretches(text)] == [(span, False)]


@pytest.mark.parametrize(
    "text",
    [
        "lying still for 30 seconds",
        "between 5 and 10 people",
        "the second camera",
        "the first 10 seconds after the alarm",
        "the last minutes",
        "看仔细一点",
    ],
)
def test_other_numbers_narrow_nothing(text: str) -> None:
    assert stretches(text) == []


@pytest.mark.parametrize(
    "text", ["at 3pm", "at 14:30", "from 9:00 to 9:30", "下午三点", "vers 15h30", "between 2 and 3"]
)
def test_a_possible_time_of_day_is_flagged(text: str) -> None:
    assert [found.wall_clock for found in stretches(text)] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "from the start to 1:30",
        "from when the van came through 90 seconds in",
        "between 1:30 and when the guard left",
        "between the alarm and 1:30",
        "at 1:30 for five minutes",
        "at 1:30, give or take 2 minutes",
        "at 1:30 and over the next ten minutes",
        "within half an hour of 1:30",
        "after, say, 1:30",
        "ahead of 1:30",
        "before or after 1:30",
    ],
)
def test_one_end_of_a_stretch_is_not_taken_for_all_of_it(text: str) -> None:
    assert (0, 600) in [found.span(600) for found in stretches(text)]


@pytest.mark.parametrize(
    "text", ["skip to 1:30", "a fight between a man and a guard at 1:30", "look at 1:30 for smoke"]
)
def test_a_moment_beside_the_same_small_words_stays_one(text: str) -> None:
    assert [found.span(600) for found in stretches(text)] == [(85, 95)]


@given(st.integers(0, 20000), st.integers(1, 999), st.sampled_from(["from {} to {}", "between {} and {}", "{}-{}"]))
def test_times_as_a_report_writes_them_read_back(start_s: int, length_s: int, form: str) -> None:
    [found] = stretches(form.format(clock(start_s), clock(start_s + length_s)) + " into the video")
    assert (found.span(10**5), found.wall_clock) == ((start_s, start_s + length_s), False)


PIECES = [
    "from",
    "to",
    "first",
    "last",
    "at",
    "0",
    "7",
    "1:30",
    "ten",
    "half",
    "a",
    "s",
    "min",
    "第",
    "十",
    "秒",
    "到",
    "٣",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from([" ", ""]))
def test_any_jumble_gives_ordered_spans(pieces: list[str], space: str) -> None:
    assert all(0 <= found.span(60)[0] <= found.span(60)[1] for found in stretches(space.join(pieces)))
