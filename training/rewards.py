"""The process reward. Each call is a step, and the final answer is the last one."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from training.recipe import Rewards
from training.tasks import Grade

JUDGE_TERMS = ("logic", "relevance", "completeness")
Marks = Mapping[str, float]
"""The judge's mark for each of its terms, from 0 to 1."""


def completion(grade: Grade, weights: Rewards) -> list[float]:
    """Finishing pays only once every required check is made, so an early answer earns nothing."""
    done = grade.finished and grade.complete
    return [*(-weights.error * call.error for call in grade.calls), weights.completion * done]


def tool(grade: Grade, weights: Rewards) -> list[float]:
    return [*(weights.tool * call.tool for call in grade.calls), 0.0]


def parameters(grade: Grade, weights: Rewards) -> list[float]:
    return [*(weights.parameters * call.input for call in grade.calls), 0.0]


def efficiency(grade: Grade, weights: Rewards) -> list[float]:
    return [*(-weights.efficiency for _ in grade.calls), 0.0]


def judged(term: str, marks: Marks, grade: Grade, weights: Rewards) -> list[float]:
    """The judge reads the whole chain, so its marks come with the last step."""
    return [*(0.0 for _ in grade.calls), getattr(weights, term) * marks[term]]


def discounted(rewards: Sequence[float], gamma: float) -> float:
    return sum(gamma**before * reward for before, reward in enumerate(rewards))


def process_terms(grade: Grade, marks: Marks | None, weights: Rewards) -> dict[str, float]:
    """Each term's part of the return. Without marks, the judge's terms are off."""
    steps = {rule.__name__: rule(grade, weights) for rule in (completion, tool, parameters, efficiency)}
    steps |= {term: judged(term, marks, grade, weights) for term in JUDGE_TERMS} if marks else {}
    return {term: discounted(rewards, weights.gamma) for term, rewards in steps.items()}


def outcome_terms(grade: Grade) -> dict[str, float]:
    return {"outcome": float(grade.right)}


def filled_in(group: Sequence[Marks | None]) -> list[Marks | None]:
    """Marks that could not be read take the mean of the group's others, so that they neither cost nor pay."""
    read = [marks for marks in group if marks]
    mean = {term: fmean(marks[term] for marks in read) for term in JUDGE_TERMS} if read else None
    return [marks or mean for marks in group]
