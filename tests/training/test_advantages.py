from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.advantages import Try, advantages, call_advantages, worth_learning

GAMMA = 0.9
LONG, SHORT = ("a", "a", "b"), ("a", "b")
TRIES = st.builds(Try, st.lists(st.sampled_from("abc"), max_size=5).map(tuple), st.floats(-9, 9), st.booleans())


def group(right: int, of: int = 10) -> list[Try]:
    return [Try(SHORT, index, index < right) for index in range(of)]


def test_grpo_matches_a_worked_example():
    tries = [Try(SHORT, total, True) for total in (2, 4, 4, 4, 5, 5, 7, 9)]  # mean 5, deviation 2
    assert advantages(tries, GAMMA, tagpo=False) == pytest.approx([-1.5, -0.5, -0.5, -0.5, 0, 0, 1, 2], abs=1e-3)


def test_tagpo_blames_the_surplus_call_when_both_are_right():
    long, short = call_advantages([Try(LONG, 1, True), Try(SHORT, 1, True)], GAMMA)
    assert long == pytest.approx([-(2**0.5), 0.5**0.5, 0], abs=0.01)  # of 0.81, 0.9 and 0.9
    assert short == pytest.approx([0.5**0.5, 0], abs=0.01)


@pytest.mark.parametrize("total", [1, -5])
def test_tagpo_prefers_every_call_of_the_only_right_try_however_low_its_return(total):
    long, short = call_advantages([Try(LONG, total, True), Try(SHORT, 3, False)], GAMMA)
    assert min(long) > 0 > max(short)


def test_tagpo_gives_no_credit_when_both_are_wrong():
    assert call_advantages([Try(LONG, 2, False), Try(SHORT, 1, False)], GAMMA) == [[0, 0, 0], [0, 0]]


def test_tagpo_adds_the_mean_credit_of_a_trys_calls():
    both_right = [Try(LONG, 1, True), Try(SHORT, 1, True)]
    assert advantages(both_right, GAMMA, tagpo=True) == pytest.approx([-(0.5**0.5) / 3, 0.5**0.5 / 2], abs=0.01)


@given(st.lists(TRIES, min_size=2, max_size=8))
def test_advantages_centre_on_zero_and_keep_the_order_of_returns(tries):
    values = advantages(tries, GAMMA, tagpo=False)
    assert fmean(values) == pytest.approx(0, abs=1e-6)
    assert [value for _, value in sorted(zip([each.total for each in tries], values, strict=True))] == sorted(values)


def test_questions_of_middling_difficulty_are_learnt_first():
    groups = [group(10), group(3), group(0), group(7), group(8)]
    assert worth_learning(groups, 2, (0.3, 0.7)) == [1, 3]
    assert worth_learning(groups, 3, (0.3, 0.7)) == [1, 3, 4]


def test_groups_with_equal_returns_are_dropped():
    assert worth_learning([[Try(SHORT, 1.5, right) for right in (True, False)], group(0)], 2, (0.3, 0.7)) == [1]
