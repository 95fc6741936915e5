import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.records import Verdict
from tool_runtime.errors import InputError
from training.gate import FEWEST_QUESTIONS, Comparison, compare
from training.paired import Z, interval
from training.policy_eval import Outcome
from training.tasks import Grade


def outcomes(
    count: int, wrong: range = range(0), early: range = range(0), said: dict[int, Verdict] | None = None
) -> list[Outcome]:
    """Every question is an incident, and the first ten need detect_weapon."""
    return [
        Outcome(
            task=f"q{number}",
            kind="single",
            question="Anything?",
            calls=[],
            grade=Grade(
                calls=(),
                wanted=1,
                decision=True,
                tool=True,
                input=number not in wrong,
                complete=True,
                finished=True,
                stopped_early=number in early,
                verdict=number not in (said or {}),
            ),
            tools=["detect_weapon" if number < 10 else "detect_fall"],
            verdict=(said or {}).get(number, "incident"),
            truth="incident",
        )
        for number in range(count)
    ]


counts = st.tuples(*[st.integers(0, 300)] * 3).filter(any).map(lambda parts: (parts[0], parts[1], sum(parts)))


@given(counts)
def test_the_interval_holds_the_difference_and_has_width(pairs: tuple[int, int, int]) -> None:
    up, down, count = pairs
    low, high = interval(up, down, count)
    assert -1 <= low <= (up - down) / count <= high <= 1
    assert high - low > 1 / count


@given(counts)
def test_the_interval_leaves_out_zero_just_when_mcnemars_test_rejects(pairs: tuple[int, int, int]) -> None:
    up, down, count = pairs
    assert (interval(up, down, count)[1] < 0) == (down - up > Z * math.sqrt(up + down))


@given(counts)
def test_one_more_loss_never_raises_the_low_end(pairs: tuple[int, int, int]) -> None:
    up, down, count = pairs
    assert interval(up, down + 1, count + 1)[0] <= interval(up, down, count + 1)[0]


@pytest.mark.parametrize(("count", "gain", "loss"), [(50, 0.0, 0.02), (200, 0.01, 0.03), (200, 0.05, 0.07)])
def test_a_candidate_two_points_worse_seldom_clears_the_margin(count: int, gain: float, loss: float) -> None:
    passing = sum(
        math.comb(count, up)
        * math.comb(count - up, down)
        * gain**up
        * loss**down
        * (1 - gain - loss) ** (count - up - down)
        for up in range(26)
        for down in range(25)
        if interval(up, down, count)[0] > -0.02
    )
    assert passing < 0.03


def test_an_equal_candidate_passes_only_on_enough_questions() -> None:
    few = compare(outcomes(FEWEST_QUESTIONS - 1), outcomes(FEWEST_QUESTIONS - 1))
    assert not few.passed
    assert "too few questions" in few.reasons[0] and str(FEWEST_QUESTIONS) in few.reasons[0]
    assert compare(outcomes(FEWEST_QUESTIONS), outcomes(FEWEST_QUESTIONS)).passed


def test_a_much_better_candidate_passes_on_few_and_the_reverse_is_refused() -> None:
    poor, good = outcomes(20, wrong=range(10, 18)), outcomes(20)
    assert compare(poor, good).passed
    assert compare(good, poor).reasons[0].startswith("It is significantly worse: Whole is 60.0% against 100.0%")


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [
        (outcomes(300, wrong=range(5)), "questions that need detect_weapon"),
        (outcomes(300, early=range(20, 25)), "stops early"),
        (outcomes(300, said=dict.fromkeys(range(5), "inconclusive")), "misses an incident"),
        (outcomes(300, said={7: "clear"}), 'wrongly reports "clear" on 1 '),
    ],
)
def test_a_better_whole_does_not_excuse_a_regression(candidate: list[Outcome], reason: str) -> None:
    comparison = compare(outcomes(300, wrong=range(100, 200)), candidate)
    assert comparison.whole.interval[0] > 0 and not comparison.passed
    [only] = comparison.reasons
    assert reason in only


def test_more_inconclusive_verdicts_on_calm_footage_are_shown_but_not_refused() -> None:
    incumbent, candidate = (
        [
            outcome.model_copy(update={"truth": "clear", "verdict": said.get(number, "clear")})
            for number, outcome in each
        ]
        for said in ({}, dict.fromkeys(range(30), "inconclusive"))
        for each in [enumerate(outcomes(300, said=said))]
    )
    comparison = compare(incumbent, candidate)
    assert comparison.verdict.worse and comparison.passed


def test_a_false_clear_that_the_incumbent_shares_is_not_new() -> None:
    assert compare(outcomes(300, said={7: "clear"}), outcomes(300, said={7: "clear"})).passed


def test_differences_are_paired_by_task_and_come_worst_first() -> None:
    comparison = compare(outcomes(9, wrong=range(1)), outcomes(9, wrong=range(3, 4), said={7: "clear"})[::-1])
    found = [(one.change, one.incumbent.task, one.candidate.task) for one in comparison.differences]
    assert found == [("false clear", "q7", "q7"), ("worse", "q3", "q3"), ("better", "q0", "q0")]
    assert Comparison.model_validate_json(comparison.model_dump_json()) == comparison


@pytest.mark.parametrize(
    ("incumbent", "candidate", "cause"),
    [([], [], "no questions"), (outcomes(3), outcomes(2), "q2"), (outcomes(2) * 2, outcomes(2) * 2, "twice")],
)
def test_lists_that_do_not_pair_up_are_refused(incumbent: list[Outcome], candidate: list[Outcome], cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        compare(incumbent, candidate)
