"""From the returns of a question's tries to what each is worth learning from: GRPO, TAGPO and the two filters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

EPSILON = 1e-4
LEAST_RIGHT_RETURN = 0.1
"""TAGPO needs a right episode to be worth more than a wrong one, however many steps it wasted."""


@dataclass(frozen=True)
class Try:
    tools: tuple[str, ...]
    """The tool of each call."""
    total: float
    """The discounted return."""
    right: bool


def normalised(values: Sequence[float]) -> list[float]:
    mean, spread = fmean(values), pstdev(values)
    return [(value - mean) / (spread + EPSILON) for value in values]


def call_advantages(group: Sequence[Try], gamma: float) -> list[list[float]]:
    """TAGPO's credit for each call, against the group's other calls of the same tool."""
    worth: defaultdict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    for member, attempt in enumerate(group):
        total = max(attempt.total, LEAST_RIGHT_RETURN) if attempt.right else 0.0
        for call, tool in enumerate(attempt.tools):
            worth[tool][member, call] = gamma ** (len(attempt.tools) - 1 - call) * total
    credit = {
        place: value
        for calls in worth.values()
        for place, value in zip(calls, normalised(list(calls.values())), strict=True)
    }
    return [[credit[member, call] for call in range(len(attempt.tools))] for member, attempt in enumerate(group)]


def advantages(group: Sequence[Try], gamma: float, tagpo: bool) -> list[float]:
    whole = normalised([attempt.total for attempt in group])
    if not tagpo:
        return whole
    return [value + fmean(calls or [0.0]) for value, calls in zip(whole, call_advantages(group, gamma), strict=True)]


def worth_learning(groups: Sequence[Sequence[Try]], count: int, solved: tuple[float, float]) -> list[int]:
    """The places of up to `count` groups. None has equal returns, and those of middling difficulty go first.

    The nearest others take the room that is left, or a model that is always wrong could never start to learn.
    """

    def distance(index: int) -> float:
        share = fmean(attempt.right for attempt in groups[index])
        return max(solved[0] - share, share - solved[1], 0.0)

    unequal = [index for index, group in enumerate(groups) if pstdev(attempt.total for attempt in group) > EPSILON]
    return sorted(unequal, key=distance)[:count]
