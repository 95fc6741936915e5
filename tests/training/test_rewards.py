from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.records import Decision
from training import sandbox
from training.grading import grade
from training.recipe import Rewards
from training.rewards import JUDGE_TERMS, filled_in, outcome_terms, process_terms
from training.tasks import CallGrade, Grade

GOOD, WRONG_INPUT, BROKEN = CallGrade(True, True, False), CallGrade(True, False, False), CallGrade(False, False, True)
RIGHT = Grade((GOOD, GOOD), 2, True, True, True, complete=True, finished=True, stopped_early=False, verdict=True)
BEST, WORST = dict.fromkeys(JUDGE_TERMS, 1.0), dict.fromkeys(JUDGE_TERMS, 0.0)
TASKS = st.integers(0, 10**6).map(lambda seed: next(sandbox.tasks("train", 1, seed)))


def total(task, calls, marks) -> float:
    """The return of making these calls and then answering."""
    episode = task.episode
    for call in calls:
        decision = Decision(thought=call.thought, tool=call.tool, input=call.input)
        earlier = [step.result for step in episode.steps]
        episode = episode.after(decision, episode.objection(decision) or task.observe(decision, earlier))
    return sum(process_terms(grade(task, episode.steps), marks, Rewards()).values())


def test_terms_match_a_worked_example():
    weights = Rewards(completion=2, error=1, tool=0.4, parameters=0.6, efficiency=0.2, logic=0.8, gamma=0.5)
    graded = replace(RIGHT, calls=(WRONG_INPUT, BROKEN, GOOD))
    terms = process_terms(graded, {"logic": 0.5, "relevance": 1, "completeness": 0}, weights)
    assert terms == pytest.approx(
        {
            "completion": -1 / 2 + 2 / 8,
            "tool": 0.4 + 0.4 / 4,
            "parameters": 0.6 / 4,
            "efficiency": -0.2 - 0.2 / 2 - 0.2 / 4,
            "logic": 0.8 * 0.5 / 8,
            "relevance": 0.04 / 8,
            "completeness": 0,
        }
    )


def test_without_a_judge_its_terms_are_absent():
    assert set(process_terms(RIGHT, None, Rewards())) == {"completion", "tool", "parameters", "efficiency"}


def test_an_unreadable_verdict_takes_the_groups_mean_and_never_zero():
    assert filled_in([BEST, None, WORST])[1] == dict.fromkeys(JUDGE_TERMS, 0.5)
    assert filled_in([None, None]) == [None, None]


@pytest.mark.parametrize("lacking", ["complete", "finished", "verdict"])
def test_the_outcome_pays_only_for_every_check_and_the_true_verdict(lacking):
    assert outcome_terms(RIGHT) == {"outcome": 1}
    assert outcome_terms(replace(RIGHT, **{lacking: False})) == {"outcome": 0}


@given(TASKS, st.data())
def test_stopping_early_never_pays_even_if_the_judge_prefers_it(task, data):
    steps = task.demonstration
    if steps:
        assert total(task, steps[: data.draw(st.integers(0, len(steps) - 1))], BEST) < total(task, steps, WORST)


@given(TASKS, st.data())
def test_padding_never_pays_even_if_the_judge_prefers_it(task, data):
    """With exact repeats, and with repeats that differ just enough to be run."""
    padded = list(task.demonstration)
    for number in range(data.draw(st.integers(1, 6)) if padded else 0):
        step = data.draw(st.sampled_from(task.demonstration))
        nudged = step.model_copy(update={"input": step.input | {"start_s": 0.01 * number, "end_s": 0.5}})
        padded.insert(data.draw(st.integers(0, len(padded))), data.draw(st.sampled_from([step, nudged])))
    if padded:
        assert total(task, padded, BEST) < total(task, task.demonstration, WORST)
