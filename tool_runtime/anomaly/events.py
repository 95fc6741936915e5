"""From the clips' judgements to findings."""

from tool_runtime.anomaly.clips import DOUBT_SCORE, Judgement
from tool_runtime.footage import Footage
from tool_runtime.results import Finding
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.findings import FOUND_SCORE, findings_in

JOIN_S = 8.0


def evidence_of(footage: Footage, judgements: list[Judgement]) -> Evidence:
    timeline = [(at_s, judgement.score) for judgement in judgements for at_s in judgement.clip.times_s.tolist()]
    findings = [
        _explained(run, judgements) for run in findings_in(timeline, "", footage.media.name, footage.span, JOIN_S)
    ]
    unsettled = [j for j in judgements if j.verdict == "insufficient" and DOUBT_SCORE <= j.score < FOUND_SCORE]
    worst = max(unsettled, key=lambda judgement: judgement.score, default=None)
    doubt = f"possible {worst.kind} at {worst.moments_s[0]:.1f} s could not be settled" if worst else None
    return Evidence(max(judgement.score for judgement in judgements), findings, timeline, doubt=doubt)


def _explained(run: Finding, judgements: list[Judgement]) -> Finding:
    best = next(judgement for judgement in judgements if run.at_s in judgement.clip.times_s)
    return run.model_copy(
        update={"label": best.kind, "at_s": best.moments_s[0], "box": best.box, "reason": best.reason}
    )
