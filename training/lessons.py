"""What one round of rollouts teaches: the episodes to learn from, their advantages, and figures to show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from analysis.policies.chat import Tokens
from training.advantages import Try, advantages, worth_learning
from training.grading import grade
from training.judge import Judge
from training.progress import Sample
from training.recipe import Recipe
from training.rewards import JUDGE_TERMS, Marks, filled_in, outcome_terms, process_terms
from training.rollouts import Rollout


@dataclass(frozen=True)
class Lesson:
    episodes: list[tuple[Tokens, float]]
    """Each with its advantage."""
    figures: dict[str, float]
    """Means over every try, kept or not."""
    samples: list[Sample]
    """The best and the worst try at one question."""


def lesson_of(groups: Sequence[Sequence[Rollout]], count: int, recipe: Recipe, judge: Judge | None) -> Lesson:
    figures: defaultdict[str, list[float]] = defaultdict(list)
    tries = [_tries(group, recipe, judge, figures) for group in groups]
    kept = worth_learning(tries, count, recipe.grpo.solved)
    tagpo = recipe.grpo.tagpo and recipe.grpo.reward == "process"
    episodes = [
        (rollout.tokens, advantage)
        for index in kept
        for rollout, advantage in zip(groups[index], advantages(tries[index], recipe.rewards.gamma, tagpo), strict=True)
    ]
    shown = kept[0] if kept else 0
    ranked = sorted(zip(groups[shown], tries[shown], strict=True), key=lambda pair: -pair[1].total)
    samples = [
        Sample(question=rollout.episode.question, turns=rollout.turns, reward=attempt.total, right=attempt.right)
        for rollout, attempt in (ranked[0], ranked[-1])
    ]
    means = {name: fmean(values) for name, values in figures.items()}
    return Lesson(episodes, means | {"kept": len(kept) / len(groups)}, samples)


def _tries(
    group: Sequence[Rollout], recipe: Recipe, judge: Judge | None, figures: defaultdict[str, list[float]]
) -> list[Try]:
    tries = []
    for rollout, marks in zip(group, _marks(group, judge), strict=True):
        graded = grade(rollout.task, rollout.episode.steps, rollout.finished)
        by_process = recipe.grpo.reward == "process"
        terms = process_terms(graded, marks, recipe.rewards) if by_process else outcome_terms(graded)
        tries.append(Try(tuple(step.tool for step in rollout.episode.steps), sum(terms.values()), graded.right))
        overall = {"reward": tries[-1].total, "right": graded.right, "stopped_early": graded.stopped_early}
        for name, value in (overall | {f"reward/{term}": part for term, part in terms.items()}).items():
            figures[name].append(value)
    return tries


def _marks(group: Sequence[Rollout], judge: Judge | None) -> list[Marks | None]:
    """Tries that wrote the same are judged once."""
    if judge is None:
        return [None] * len(group)
    distinct = {tuple(rollout.turns): rollout.episode for rollout in group}
    scores = dict(zip(distinct, judge.score(list(distinct.values())), strict=True))
    each = [scores[tuple(rollout.turns)] for rollout in group]
    return filled_in([{term: getattr(score, term) for term in JUDGE_TERMS} if score else None for score in each])
