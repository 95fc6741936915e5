"""Whether a candidate may replace the policy in service, from how both did on the same questions."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, get_args

from pydantic import BaseModel

from tool_runtime.errors import InputError
from training.paired import Measure, Z
from training.policy_eval import Outcome

MARGIN = 0.02
"""How much less Whole the candidate may have, at the low end of the interval."""
FEWEST_QUESTIONS = math.ceil(Z**2 / MARGIN - Z**2)
"""What a candidate needs that does exactly as the incumbent does. A better one can pass on fewer."""

Change = Literal["false clear", "worse", "better"]
Pair = tuple[Outcome, Outcome]


class Difference(BaseModel):
    change: Change
    incumbent: Outcome
    candidate: Outcome


class Comparison(BaseModel):
    passed: bool
    reasons: list[str]
    """Why it was refused, the gravest first, or else why it passed."""
    questions: int
    whole: Measure
    verdict: Measure
    """Shown, but no ground for refusal. A verdict waits for the checks of the product's own reading of a question, so
    a policy that reads it better is `inconclusive` more often."""
    missed_incidents: Measure
    early_stops: Measure
    tools: dict[str, Measure]
    """Whole, on the questions that need each tool."""
    new_false_clears: list[str]
    """The tasks that the candidate wrongly reports as clear, and the incumbent does not."""
    differences: list[Difference]
    """The worst first."""

    def text(self) -> str:
        return "\n".join(["Passed." if self.passed else "Refused.", *self.reasons])


def compare(incumbent: Sequence[Outcome], candidate: Sequence[Outcome]) -> Comparison:
    pairs = _paired(incumbent, candidate)
    differences = [
        Difference(change=change, incumbent=old, candidate=new) for old, new in pairs if (change := _change(old, new))
    ]
    differences.sort(key=lambda difference: get_args(Change).index(difference.change))
    comparison = Comparison(
        passed=False,
        reasons=[],
        questions=len(pairs),
        whole=_measure(pairs, lambda outcome: outcome.grade.whole),
        verdict=_measure(pairs, lambda outcome: outcome.grade.verdict),
        missed_incidents=_measure(pairs, _misses_an_incident, fault=True),
        early_stops=_measure(pairs, lambda outcome: outcome.grade.stopped_early, fault=True),
        tools={
            tool: _measure([pair for pair in pairs if tool in pair[0].tools], lambda outcome: outcome.grade.whole)
            for tool in sorted({tool for outcome in incumbent for tool in outcome.tools})
        },
        new_false_clears=[found.candidate.task for found in differences if found.change == "false clear"],
        differences=differences,
    )
    objections = list(_objections(comparison))
    approval = [
        f"Whole is {comparison.whole}.",
        "No tool, nor early stopping, nor missed incidents are significantly worse, and there is no new false clear.",
    ]
    return comparison.model_copy(update={"passed": not objections, "reasons": objections or approval})


def _paired(incumbent: Sequence[Outcome], candidate: Sequence[Outcome]) -> list[Pair]:
    old, new = ({outcome.task: outcome for outcome in outcomes} for outcomes in (incumbent, candidate))
    if len(old) < len(incumbent) or len(new) < len(candidate):
        raise InputError("the policies cannot be compared: a question was played twice, and would count twice")
    if odd := old.keys() ^ new.keys():
        raise InputError(f"the policies cannot be compared: only one of them played the question {min(odd)}")
    if not old:
        raise InputError("the policies cannot be compared: there are no questions")
    return [(outcome, new[task]) for task, outcome in old.items()]


def _measure(pairs: Sequence[Pair], result: Callable[[Outcome], bool], fault: bool = False) -> Measure:
    return Measure.of([(result(old), result(new)) for old, new in pairs], fault)


def _change(old: Outcome, new: Outcome) -> Change | None:
    if new.falsely_clear and not old.falsely_clear:
        return "false clear"
    if any(before > after for before, after in zip(_merits(old), _merits(new), strict=True)):
        return "worse"
    return "better" if _merits(old) != _merits(new) else None


def _misses_an_incident(outcome: Outcome) -> bool:
    return outcome.truth == "incident" and outcome.verdict != "incident"


def _merits(outcome: Outcome) -> tuple[bool, ...]:
    return outcome.grade.whole, outcome.grade.verdict, not outcome.grade.stopped_early, not outcome.falsely_clear


def _objections(found: Comparison) -> Iterator[str]:
    if false_clears := len(found.new_false_clears):
        yield (
            f'It wrongly reports "clear" on {false_clears} of the {found.questions} questions, '
            "where the policy in service does not."
        )
    if found.missed_incidents.worse:
        yield f"It misses an incident significantly more often: {found.missed_incidents}."
    if found.early_stops.worse:
        yield f"It stops early significantly more often: {found.early_stops}."
    if found.whole.interval[0] <= -MARGIN:
        yield _whole_objection(found.whole)
    for tool, measure in found.tools.items():
        if measure.worse:
            yield f"It is significantly worse on questions that need {tool}: Whole is {measure}."


def _whole_objection(whole: Measure) -> str:
    if whole.worse:
        return f"It is significantly worse: Whole is {whole}."
    doubt = f"It may be more than {100 * MARGIN:g} points worse: Whole is {whole}."
    if whole.difference <= -MARGIN:
        return doubt
    least = f" Even a policy that does exactly the same needs {FEWEST_QUESTIONS}."
    return f"There are too few questions to tell. {doubt}" + (least if whole.questions < FEWEST_QUESTIONS else "")
