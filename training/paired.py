"""Two shares measured on the same questions, and how far apart they may really be."""

import math
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

Z = 1.959964


class Measure(BaseModel):
    """Shares and their difference run from 0 to 1, not in points."""

    questions: int
    incumbent: float
    candidate: float
    difference: float
    interval: tuple[float, float]
    gained: int
    """Questions that only the candidate handled well."""
    lost: int
    worse: bool
    """The whole interval lies on the bad side of zero."""

    @classmethod
    def of(cls, pairs: Sequence[tuple[bool, bool]], fault: bool = False) -> Self:
        """Each pair is the incumbent's result and the candidate's. Of a `fault`, less is better."""
        count = len(pairs)
        up, down = sum(new > old for old, new in pairs), sum(new < old for old, new in pairs)
        low, high = interval(up, down, count)
        return cls(
            questions=count,
            incumbent=sum(old for old, _ in pairs) / count,
            candidate=sum(new for _, new in pairs) / count,
            difference=(up - down) / count,
            interval=(low, high),
            gained=down if fault else up,
            lost=up if fault else down,
            worse=low > 0 if fault else high < 0,
        )

    def __str__(self) -> str:
        low, high = (f"{100 * end:+.1f}" for end in self.interval)
        return (
            f"{self.candidate:.1%} against {self.incumbent:.1%} on {self.questions} questions "
            f"(95% interval of the difference: {low} to {high} points)"
        )


def interval(up: int, down: int, count: int) -> tuple[float, float]:
    """Tango's 95% score interval. Unlike Wald's or a bootstrap, it stays wide when few pairs or none differ."""
    return _lowest(up, down, count), -_lowest(down, up, count)


def _lowest(up: int, down: int, count: int) -> float:
    refuted, plausible = -1.0, (up - down) / count
    for _ in range(50):
        difference = (refuted + plausible) / 2
        if up - down - count * difference > Z * _spread(up, down, count, difference):
            refuted = difference
        else:
            plausible = difference
    return refuted


def _spread(up: int, down: int, count: int, difference: float) -> float:
    """The standard deviation of `up - down`, at the likeliest share of downs that gives this difference."""
    linear = (2 * count - up + down) * difference - up - down
    root = math.sqrt(max(0.0, linear**2 + 8 * count * down * difference * (1 - difference)))
    downs = (root - linear) / (4 * count)
    return math.sqrt(max(0.0, count * (2 * downs + difference * (1 - difference))))
