"""The verdict, the findings and what was not examined. They follow from tool results alone, whatever the policy."""

import math
from collections import defaultdict
from collections.abc import Iterator

from analysis.agenda import agenda
from analysis.coverage import attempts, checks_of, remainder, unsettled
from analysis.episode import Episode
from analysis.records import Step, Verdict
from analysis.request import HAZARD_TOOLS, Check
from tool_runtime.results import Finding, Unexamined
from tool_runtime.spans import Span, merge, overlap

OWN_TOOLS = {"fire": "fire", "fighting": "violence"}
"""Kinds of anomaly that are just another hazard. Arson or an assault says more, and is cited as well."""
CLIP_S = 10.0


def verdict_of(episode: Episode) -> Verdict:
    if any(finding.hazard for step in episode.steps for finding in step.result.findings):
        return "incident"
    if not_examined(episode):
        return "inconclusive"
    return "clear" if any(check.tool in HAZARD_TOOLS.values() for check in episode.request.checks) else "answered"


def reported_steps(episode: Episode) -> list[Step]:
    """All but those that only fed a later step."""
    checks = episode.request.checks
    helpers = {check.tool for check in checks} - {check.tool for check in checks if check.origin != "helper"}
    return [step for step in episode.steps if step.tool not in helpers]


def findings_of(episode: Episode) -> list[Finding]:
    """Hazards first, in order of time. A hazard that two steps both saw is cited once."""
    found = [finding for step in reported_steps(episode) for finding in step.result.findings]
    hazards: list[Finding] = []
    for finding in sorted(found, key=lambda finding: (finding.media, finding.start_s, -finding.end_s)):
        if finding.hazard and not any(_repeats(finding, other) for other in hazards):
            hazards.append(finding)
    hazards = [finding for finding in hazards if not any(_echoes(finding, other) for other in hazards)]
    return hazards + [finding for finding in found if not finding.hazard]


def _echoes(rough: Finding, exact: Finding) -> bool:
    """The anomaly tool names in whole clips what a hazard's own tool has timed and boxed."""
    same = rough.hazard == "anomaly" and (rough.media, OWN_TOOLS.get(rough.label)) == (exact.media, exact.hazard)
    within = exact.start_s - CLIP_S <= rough.start_s and rough.end_s <= exact.end_s + CLIP_S
    return same and within and overlap((rough.start_s, rough.end_s), (exact.start_s, exact.end_s)) is not None


def _repeats(inner: Finding, outer: Finding) -> bool:
    """`outer` starts no later than `inner`."""
    alike = (outer.media, outer.hazard, outer.label) == (inner.media, inner.hazard, inner.label)
    elsewhere_in_frame = outer.at_s == inner.at_s and outer.box != inner.box
    return alike and outer.end_s >= inner.end_s and not elsewhere_in_frame


def not_examined(episode: Episode) -> list[Unexamined]:
    steps = reported_steps(episode)
    owed = [check for check in agenda(episode) if check.origin != "helper"]
    unsure = [step for step in steps if step.result.status in ("failed", "inconclusive") and step.tool in episode.tools]
    owed += [check for step in unsure for check in checks_of(step, episode.looks)]

    gaps = [ask_back.gap for ask_back in episode.request.ask_backs]
    gaps += [gap for check in episode.request.checks for gap in _unseen(check, episode)]
    gaps += [gap for step in steps for gap in step.result.not_examined]
    for check in owed:
        gaps += _left_of(check, episode, gaps)
    return _merged(gaps)


def _unseen(check: Check, episode: Episode) -> Iterator[Unexamined]:
    look, (start_s, end_s) = episode.looks[check.media], check.extent(episode.looks)
    if look.probe.kind == "video" and end_s >= look.probe.duration_s:  # "to the end" takes in an end that is missing
        end_s = math.inf
    for gap in look.unseen:
        if shared := overlap((gap.start_s, gap.end_s), (start_s, end_s)):
            yield gap.model_copy(update={"start_s": shared[0], "end_s": shared[1]})


def _left_of(check: Check, episode: Episode, listed: list[Unexamined]) -> list[Unexamined]:
    """What is open of a check, and not yet listed."""
    left = unsettled(check, episode.steps, episode.looks)
    if not left:
        return []
    what = episode.subject(check.tool)
    known = [
        (gap.start_s, gap.end_s) for gap in listed if gap.media == check.media and gap.what in ("everything", what)
    ]
    return [
        Unexamined(media=check.media, start_s=part[0], end_s=part[1], what=what, why=_why(check, part, episode))
        for span in left
        for part in remainder(span, known)
    ]


def _why(check: Check, part: Span, episode: Episode) -> str:
    if check.tool not in episode.tools:
        return f"the tool {check.tool} is not installed"
    for step, span in reversed(attempts(check, episode.steps, episode.looks)):
        if overlap(span, part):
            outcome = "failed" if step.result.status == "failed" else "did not settle it"
            return f"the check {outcome}: {step.result.summary.rstrip('.')}"
    ending = "the run reached its limit of steps" if episode.steps_left <= 0 else "the run ended"
    undone = {"hint": "a hint from the first look was followed", "lead": "this lead was followed"}
    return f"{ending} before {undone.get(check.origin, 'this was checked')}"


def _merged(gaps: list[Unexamined]) -> list[Unexamined]:
    spans: defaultdict[tuple[str, str, str], list[Span]] = defaultdict(list)
    for gap in gaps:
        spans[gap.media, gap.what, gap.why].append((gap.start_s, gap.end_s))
    return [
        Unexamined(media=media, start_s=start_s, end_s=end_s, what=what, why=why)
        for (media, what, why), parts in spans.items()
        for start_s, end_s in merge(parts)
    ]
