"""Every check that an episode owes: what was asked, what the first look suspects, and the leads that findings open."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from analysis.request import HAZARD_TOOLS, Check
from analysis.wording import place

if TYPE_CHECKING:
    from analysis.episode import Episode


def agenda(episode: "Episode") -> list[Check]:
    """Done or not, most pressing first."""
    hazards_first = sorted(_leads(episode), key=lambda lead: lead.tool not in HAZARD_TOOLS.values())
    return [*episode.request.checks, *_hints(episode), *hazards_first]


def _hints(episode: "Episode") -> list[Check]:
    hints = [(hint, name) for name, look in episode.looks.items() for hint in look.hints]
    return [
        Check(
            HAZARD_TOOLS[hint.hazard],
            name,
            (hint.start_s, hint.end_s),
            origin="hint",
            why=f"the first look hints at {episode.subject(HAZARD_TOOLS[hint.hazard])} in "
            + place(name, (hint.start_s, hint.end_s)),
        )
        for hint, name in sorted(hints, key=lambda pair: -pair[0].score)
    ]


def _leads(episode: "Episode") -> Iterator[Check]:
    for number, step in enumerate(episode.steps, start=1):
        findings = [finding for finding in step.result.findings if finding.media in episode.looks]
        leads = episode.tools[step.tool].leads if step.tool in episode.tools else ()
        for index, finding in enumerate(findings):
            span = (finding.start_s, finding.end_s)
            why = f"step {number} found {finding.label} in {place(finding.media, span)}"
            if step.tool != "find_segment":
                yield from (Check(tool, finding.media, span, origin="lead", why=why) for tool in leads)
            elif index == 0 and "find_frame" in episode.tools:
                yield Check("find_frame", finding.media, span, {"text": str(step.input.get("text"))}, "lead", why)
