"""How much of a check the steps so far have done."""

import re
from collections.abc import Iterable, Sequence

from pydantic import ValidationError

from analysis.records import Step
from analysis.request import Check, Looks
from tool_runtime.spans import Span, subtract
from tool_runtime.tools.base import Arguments
from tool_runtime.vision.phrases import phrases_in

SLIVER_S = 0.1
"""What rounding a time can leave over."""
CHOOSE_A_FRAME = ("zoom", "enhance", "describe")
"""These owe one picture from their span, not a search of it."""
FILLERS = {"a", "an", "the", "any", "anyone", "anybody", "someone", "somebody", "person", "is", "are", "who"}
ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


def checks_of(step: Step, looks: Looks) -> list[Check]:
    """What a step set out to check. A call without valid media and times has none."""
    try:
        call = Arguments.model_validate({key: step.input.get(key) for key in Arguments.model_fields})
    except ValidationError:
        return []
    sought = {key: str(step.input[key]) for key in ("text", "plate", "query") if step.input.get(key)}
    whole = not call.start_s and call.end_s is None
    return [
        Check(step.tool, name, None if whole else (call.start_s or 0.0, end_s), sought, "volunteered")
        for name in call.media_names
        if name in looks
        for end_s in [looks[name].probe.duration_s if call.end_s is None else call.end_s]
        if (call.start_s or 0.0) <= looks[name].probe.duration_s
    ]


def attempts(check: Check, steps: Sequence[Step], looks: Looks) -> list[tuple[Step, Span]]:
    """The steps that looked for the same thing in the same file, each with the span that it was given."""
    return [
        (step, made.extent(looks))
        for step in steps
        if step.tool == check.tool
        for made in checks_of(step, looks)
        if made.media == check.media and _seeks_the_same(made, check)
    ]


def untried(check: Check, steps: Sequence[Step], looks: Looks) -> list[Span]:
    """The parts of a check that no step has attempted."""
    return remainder(check.extent(looks), [span for _, span in attempts(check, steps, looks)])


def unsettled(check: Check, steps: Sequence[Step], looks: Looks) -> list[Span]:
    """The parts of a check for which no step has a usable result."""
    seen: list[Span] = []
    for step, given in attempts(check, steps, looks):
        examined = [given] if step.tool in CHOOSE_A_FRAME else step.result.examined.get(check.media, [])
        gaps = [(gap.start_s, gap.end_s) for gap in step.result.not_examined if gap.media == check.media]
        if step.result.status in ("found", "not_found") or (step.result.status == "inconclusive" and gaps):
            seen += [part for span in examined for part in subtract(span, gaps)]
    return remainder(check.extent(looks), seen)


def remainder(span: Span, done: Iterable[Span]) -> list[Span]:
    stretches = [other for other in done if other[0] < other[1] or span[0] == span[1]]
    return [part for part in subtract(span, stretches) if part == span or part[1] - part[0] > SLIVER_S]


def _gist(text: str) -> set[str]:
    """The words that matter, less their endings, so that "climbs fences" is "anyone climbing the fence"."""
    return {ENDING.sub("", word) for word in re.findall(r"\w+", text.casefold()) if word not in FILLERS}


def _seeks_the_same(made: Check, wanted: Check) -> bool:
    """A search for a knife does not rule out a gun. Nor does a red jacket rule out a blue one."""
    if wanted.tool == "detect_anomaly" and not wanted.arguments:  # its text only adds to what it looks for
        return True
    if wanted.tool == "describe":  # it rules nothing out
        return True
    if made.arguments.keys() != wanted.arguments.keys():
        return False
    if wanted.tool == "detect_weapon":  # it looks for each phrase, and "axe bat" is neither an axe nor a bat
        sought = [_gist(phrase) for phrase in phrases_in(made.arguments.get("text"))]
        return all(_gist(phrase) in sought for phrase in phrases_in(wanted.arguments.get("text")))
    return all(
        value == made.arguments[key] or (key == "text" and _gist(value) == _gist(made.arguments[key]))
        for key, value in wanted.arguments.items()
    )
