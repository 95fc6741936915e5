"""The end of an episode, in words. No model writes any of it."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.agenda import agenda
from analysis.coverage import unsettled
from analysis.episode import Episode
from analysis.records import Run, Verdict
from analysis.request import HAZARD_TOOLS, Check
from analysis.verdict import findings_of, not_examined, reported_steps, verdict_of
from analysis.wording import clock, listing, place, sentence
from tool_runtime.results import Finding, FirstLook, Unexamined
from tool_runtime.spans import merge, overlap

MOST_CITED = 4
"""For each kind of finding or gap. The run holds them all."""


def report(episode: Episode, policy: str) -> Run:
    verdict, findings, gaps = verdict_of(episode), findings_of(episode), not_examined(episode)
    lines = [
        *_opening(episode, verdict),
        *_hazards(findings),
        *_observations(episode),
        *_ruled_out(episode, verdict),
        *_limits(episode),
        *_gaps(gaps),
        *dict.fromkeys(ask_back.question for ask_back in episode.request.ask_backs),
    ]
    return Run(
        question=episode.question,
        policy=policy,
        verdict=verdict,
        answer=" ".join(lines),
        steps=list(episode.steps),
        findings=findings,
        not_examined=gaps,
    )


def _opening(episode: Episode, verdict: Verdict) -> Iterator[str]:
    if verdict == "inconclusive":
        yield "This could not be settled."
    if episode.request.guessed and verdict != "incident":
        yield "I was not sure what was asked, so I took it as a question about every hazard."
    if not episode.request.checks and not episode.request.ask_backs:
        subjects = listing(map(episode.subject, episode.tools), most=len(episode.tools))
        yield f"I can check this case's footage for {subjects}."
        yield f"The case holds {listing(map(_described, episode.looks.values()))}."
        yield "Ask in your own words, and name a camera or a time range to narrow the search."
        if not episode.steps:
            yield "Nothing was checked for this question."


def _described(look: FirstLook) -> str:
    length = f"{clock(look.probe.duration_s)} long, " if look.probe.kind == "video" else ""
    return f"{look.media} ({length}{look.probe.width}x{look.probe.height})"


def _hazards(findings: list[Finding]) -> Iterator[str]:
    by_label: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.hazard:
            by_label[finding.label].append(finding)
    for label, group in by_label.items():
        cited = [
            place(media, span)
            for media in dict.fromkeys(found.media for found in group)
            for span in merge((found.start_s, found.end_s) for found in group if found.media == media)
        ]
        places = listing(cited, MOST_CITED)
        strongest = max(group, key=lambda found: found.score)
        yield sentence(f"{label} found in {places} (score {'up to ' if group[1:] else ''}{strongest.score:.2f})")
        if strongest.reason:
            yield sentence(strongest.reason)


def _observations(episode: Episode) -> list[str]:
    """What the tools that look for no hazard had to say."""
    summaries = [
        step.result.summary
        for step in reported_steps(episode)
        if step.result.status in ("found", "not_found") and step.tool not in HAZARD_TOOLS.values()
    ]
    return list(dict.fromkeys(summaries))


def _ruled_out(episode: Episode, verdict: Verdict) -> Iterator[str]:
    """Hazards that were checked in full and not found: the question's first, then the hints and leads."""
    asked: defaultdict[str, list[str]] = defaultdict(list)
    followed: defaultdict[str, list[str]] = defaultdict(list)
    for check in agenda(episode):
        if not _is_ruled_out(check, episode):
            continue
        subject, where = check.arguments.get("text"), place(check.media, check.extent(episode.looks))
        subject = episode.subject(check.tool) + (f' (including "{subject}")' if subject else "")
        if check.origin == "asked":
            asked[subject].append(where)
        elif not any(_is_within(check, other, episode) for other in episode.request.checks):
            followed[subject].append(where)
    opening, last = ("Clear of", "and") if verdict == "clear" else ("No sign of", "or")
    yield from _by_place(asked, opening, last, most=None)
    yield from _by_place(followed, "Also checked, with no sign of", "or", most=MOST_CITED)


def _by_place(places: dict[str, list[str]], opening: str, last: str, most: int | None) -> Iterator[str]:
    """One sentence for the subjects that share their places."""
    subjects: defaultdict[str, list[str]] = defaultdict(list)
    for subject, wheres in places.items():
        subjects[listing(wheres, most or len(wheres))].append(subject)
    for where, names in subjects.items():
        yield f"{opening} {listing(names, last=last)} in {where}."


def _is_within(check: Check, asked: Check, episode: Episode) -> bool:
    inner, outer = check.extent(episode.looks), asked.extent(episode.looks)
    same = (check.tool, check.media) == (asked.tool, asked.media)
    return same and outer[0] <= inner[0] and inner[1] <= outer[1] and _is_ruled_out(asked, episode)


def _is_ruled_out(check: Check, episode: Episode) -> bool:
    """What was found counts even where the report cites another tool's finding in its place."""
    if check.tool not in HAZARD_TOOLS.values():
        return False
    found = any(
        finding.hazard
        and (HAZARD_TOOLS[finding.hazard], finding.media) == (check.tool, check.media)
        and overlap((finding.start_s, finding.end_s), check.extent(episode.looks))
        for step in episode.steps
        for finding in step.result.findings
    )
    return not found and not unsettled(check, episode.steps, episode.looks)


def _limits(episode: Episode) -> Iterator[str]:
    """For each hazard, what its check saw only as part of the whole picture."""
    by_tool: defaultdict[str, list[str]] = defaultdict(list)
    for step in reported_steps(episode):
        by_tool[step.tool] += step.result.limits
    for tool, limits in by_tool.items():
        if limits:
            yield f"In the check for {episode.subject(tool)}, {listing(limits, MOST_CITED)}."


def _gaps(gaps: list[Unexamined]) -> Iterator[str]:
    by_cause: defaultdict[str, list[Unexamined]] = defaultdict(list)
    for gap in gaps:
        by_cause[gap.why].append(gap)
    for why, group in by_cause.items():
        what = listing(gap.what for gap in group if gap.what != "everything")
        where = listing((place(gap.media, (gap.start_s, gap.end_s)) for gap in group), MOST_CITED)
        yield f"Not examined: {f'{what} in ' if what else ''}{where} ({why})."
