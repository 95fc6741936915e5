"""How closely a judge's marks follow those that reviewers gave to the same drafts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import correlation, fmean

from pydantic import BaseModel

from analysis.episode import Episode
from training.datasets.lines import episode_of
from training.judge.base import Judge, JudgeScores, share_of
from training.paired import Z
from training.trajectories import Trajectory

FEWEST_FOR_CORRELATION = 10


class Term(BaseModel):
    within_one_mark: float
    """The share of drafts, on the reviewers' scale of 1 to 5."""
    correlation: float | None = None
    """Pearson's. None with too few drafts, or where one side always gives the same mark."""
    interval: tuple[float, float] | None = None


class Agreement(BaseModel):
    judge: str
    drafts: int
    """Those that both marked."""
    unreadable: int
    terms: dict[str, Term]

    def text(self) -> str:
        lines = [f"Judge: {self.judge}, against reviewers on {self.drafts} drafts ({self.unreadable} more unreadable)"]
        for name, term in self.terms.items():
            related = "too few or too uniform marks for a correlation"
            if term.interval:
                related = f"correlation {term.correlation:.2f} ({term.interval[0]:.2f} to {term.interval[1]:.2f})"
            lines.append(f"{name}: {term.within_one_mark:.0%} within one mark; {related}")
        return "\n".join(lines)


def agreement(judge: Judge, trajectories: Iterable[Trajectory]) -> Agreement:
    """Trajectories without marks are passed over."""
    marked = [trajectory for trajectory in trajectories if trajectory.marks]
    scores = judge.score([_draft(trajectory) for trajectory in marked])
    read = [(trajectory.marks, score) for trajectory, score in zip(marked, scores, strict=True) if score]
    terms = {
        name: _term([share_of(getattr(marks, name)) for marks, _ in read], [getattr(score, name) for _, score in read])
        for name in (JudgeScores.model_fields if read else ())
    }
    return Agreement(judge=judge.name, drafts=len(read), unreadable=len(marked) - len(read), terms=terms)


def _draft(trajectory: Trajectory) -> Episode:
    """Reviewers mark the steps as they were before any correction."""
    episode = episode_of(trajectory)
    return episode if trajectory.draft is None else replace(episode, steps=tuple(trajectory.draft))


def _term(reviewers: Sequence[float], judge: Sequence[float]) -> Term:
    close = fmean(abs(one - other) <= share_of(2) for one, other in zip(reviewers, judge, strict=True))
    if len(judge) < FEWEST_FOR_CORRELATION or len(set(reviewers)) == 1 or len(set(judge)) == 1:
        return Term(within_one_mark=close)
    found = correlation(reviewers, judge)
    centre, reach = math.atanh(max(-0.9999, min(found, 0.9999))), Z / math.sqrt(len(judge) - 3)
    return Term(
        within_one_mark=close, correlation=found, interval=(math.tanh(centre - reach), math.tanh(centre + reach))
    )
