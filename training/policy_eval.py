"""How well a policy does on tasks: the paper's four accuracies, its verdicts, and how often it stops early."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import BaseModel, JsonValue

from analysis.agent import play
from analysis.policies.base import Policy
from analysis.questions.understand import understand
from analysis.records import Step, Verdict
from analysis.request import Request
from analysis.verdict import verdict_of
from analysis.wording import quoted
from training.grading import grade
from training.paired import Z
from training.tasks import Grade, Task

METRICS = ("decision", "tool", "input", "whole", "verdict")
KINDS = ("none", "single", "chain", "multi", "cascade")


class Call(BaseModel):
    tool: str
    input: dict[str, JsonValue] = {}


class Outcome(BaseModel):
    task: str
    kind: str
    question: str
    calls: list[Call]
    grade: Grade
    tools: list[str]
    """Those of the task's first valid path."""
    verdict: Verdict
    truth: Verdict

    @property
    def must_not_clear(self) -> bool:
        return self.truth in ("incident", "inconclusive")

    @property
    def falsely_clear(self) -> bool:
        return self.verdict == "clear" and self.must_not_clear


class Rate(BaseModel):
    count: int
    of: int

    @property
    def share(self) -> float:
        return self.count / self.of if self.of else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        if not self.of:
            return 0.0, 1.0
        centre = self.share + Z**2 / (2 * self.of)
        reach = Z * math.sqrt(self.share * (1 - self.share) / self.of + Z**2 / (4 * self.of**2))
        scale = 1 + Z**2 / self.of
        return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)

    def __str__(self) -> str:
        return f"{self.count} of {self.of}, {self.share:.1%} ({self.interval[0]:.1%} to {self.interval[1]:.1%})"


class Scores(BaseModel):
    """Shares from 0 to 1, with 95% intervals."""

    questions: int
    decision: float
    tool: float
    input: float
    whole: float
    whole_interval: tuple[float, float]
    verdict: float
    verdict_interval: tuple[float, float]
    calls: float
    """A question, on average."""


class PolicyReport(BaseModel):
    policy: str
    by_kind: dict[str, Scores]
    early_stops: Rate
    """Of the cascades."""
    invalid_calls: Rate
    false_clears: Rate
    """Of the questions whose true verdict is `incident` or `inconclusive`."""
    misses: list[Outcome]

    def text(self, misses: bool = True) -> str:
        head = "".join(f"{name.title():>10}" for name in METRICS)
        lines = [f"Policy: {self.policy}", f"{'kind':<8}{'n':>6}{head}{'Calls':>7}  Whole's 95% interval"]
        for kind, scores in self.by_kind.items():
            shares = "".join(f"{getattr(scores, name):>10.1%}" for name in METRICS)
            low, high = scores.whole_interval
            lines.append(f"{kind:<8}{scores.questions:>6}{shares}{scores.calls:>7.2f}  {low:.1%} to {high:.1%}")
        lines += [f"Cascades stopped early: {self.early_stops}"] * bool(self.early_stops.of)
        lines += [f"Invalid calls: {self.invalid_calls}", f"False clears: {self.false_clears}"]
        for miss in self.misses if misses else ():
            made = "; ".join(f"{call.tool} {quoted(call.input)}" for call in miss.calls) or "no call"
            lines.append(f"Missed {quoted(miss.question)}: {made}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()


def outcomes(tasks: Iterable[Task], policy: Policy) -> list[Outcome]:
    """As served: the policy, and the verdict, get the request that the product reads from the question."""
    return [_played(task, policy) for task in tasks]


def _played(task: Task, policy: Policy) -> Outcome:
    request = understand(task.episode.question, task.episode.looks, task.episode.earlier)
    episode = replace(task.episode, request=request)
    steps = tuple(event for event in play(episode, policy, task.observe) if isinstance(event, Step))
    return outcome_of(task, steps, not replace(episode, steps=steps).over, request)


def outcome_of(task: Task, steps: Sequence[Step], finished: bool = True, request: Request | None = None) -> Outcome:
    """Without the `request` that the product read, the verdict follows from the true one. No model is loaded."""
    return Outcome(
        task=task.id,
        kind=task.kind,
        question=task.episode.question,
        calls=[Call(tool=step.tool, input=step.input) for step in steps],
        grade=grade(task, steps, finished, request),
        tools=[wanted.tool for wanted in task.paths[0]],
        verdict=verdict_of(replace(task.episode, steps=tuple(steps), request=request or task.episode.request)),
        truth=task.verdict,
    )


def summarise(name: str, outcomes: Sequence[Outcome]) -> PolicyReport:
    present = dict.fromkeys(outcome.kind for outcome in outcomes)
    kinds = dict.fromkeys([*(kind for kind in KINDS if kind in present), *present])
    by_kind = {kind: _scores([outcome for outcome in outcomes if outcome.kind == kind]) for kind in kinds}
    return PolicyReport(
        policy=name,
        by_kind=by_kind | {"all": _scores(outcomes)},
        early_stops=_rate([outcome.grade.stopped_early for outcome in outcomes if outcome.kind == "cascade"]),
        invalid_calls=_rate([call.error for outcome in outcomes for call in outcome.grade.calls]),
        false_clears=_rate([outcome.falsely_clear for outcome in outcomes if outcome.must_not_clear]),
        misses=[outcome for outcome in outcomes if not outcome.grade.whole],
    )


def _rate(flags: list[bool]) -> Rate:
    return Rate(count=sum(flags), of=len(flags))


def _scores(outcomes: Sequence[Outcome]) -> Scores:
    rates = {name: _rate([getattr(outcome.grade, name) for outcome in outcomes]) for name in METRICS}
    return Scores(
        questions=len(outcomes),
        whole_interval=rates["whole"].interval,
        verdict_interval=rates["verdict"].interval,
        calls=sum(len(outcome.calls) for outcome in outcomes) / max(1, len(outcomes)),
        **{name: rate.share for name, rate in rates.items()},
    )
