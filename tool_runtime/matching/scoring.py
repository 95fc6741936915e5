"""From likenesses to scores, findings and careful words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tool_runtime.results import Finding
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.findings import FOUND_SCORE

UNFIT_SHARE = 0.49
"""What is unfit to compare keeps its place in the ranking, but can never be a match."""


@dataclass(frozen=True)
class Scale:
    """Fixed, so that a score means the same in every file and every search."""

    match: float
    """The likeness that scores 0.5."""
    near: float
    """From here up, a subject is too alike to be ruled out."""
    softness: float
    """The step in likeness that multiplies the odds by e. It is wide, so that scores never tie at 0 or 1."""

    def score(self, likeness: float, fit: bool = True) -> float:
        return (1 if fit else UNFIT_SHARE) / (1 + math.exp((self.match - likeness) / self.softness))


def evidence_of(
    candidates: Sequence[Finding], scale: Scale, by: str, doubt: str | None, remarks: Sequence[str | None]
) -> Evidence:
    """`by` names what was compared. `doubt` is why finding nothing would not settle the question."""
    ranked = sorted(candidates, key=lambda candidate: candidate.score, reverse=True)
    reason = f"alike in {by}, so a candidate for a person to confirm"
    matches = [
        candidate.model_copy(update={"label": f"possible match ({candidate.label})", "reason": reason})
        for candidate in ranked
        if candidate.score >= FOUND_SCORE
    ]
    best = ranked[0].score if ranked else 0.0
    if not matches and not doubt and best >= scale.score(scale.near):
        doubt = f"the nearest candidates are too alike in {by} to rule out, so a person should look at them"
    if ranked and not matches and not doubt:
        remarks = [*remarks, "another angle or light can hide a match, so the nearest are listed as candidates"]
    said = "; ".join(dict.fromkeys(filter(None, [doubt, *remarks])))
    return Evidence(
        score=best,
        findings=matches,
        timeline=sorted((candidate.at_s, candidate.score) for candidate in ranked),
        candidates=[*matches, *ranked[len(matches) :]],
        doubt=doubt and said,
        remark=said or None,
    )
