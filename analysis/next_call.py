"""The next call that the agenda demands. It needs no model, so pages and the sandbox use it too."""

from dataclasses import replace

from pydantic import JsonValue

from analysis.agenda import open_leads
from analysis.coverage import checks_of, untried
from analysis.episode import Episode
from analysis.records import Decision
from analysis.request import ASKED, Check
from analysis.wording import listing, sentence

CHAINS = {"detect_anomaly": ("scene", "recognize_scene"), "detect_violence": ("pose", "estimate_pose")}


def next_call(episode: Episode) -> Decision | None:
    """What was asked, then each hint and lead."""
    asked = [
        check
        for check in episode.request.checks
        if check.tool in episode.tools and untried(check, episode.steps, episode.looks)
    ]
    if asked:
        return _as_asked(asked, episode)
    leads = open_leads(episode)
    return _follow(leads, episode) if leads else None


def _as_asked(asked: list[Check], episode: Episode) -> Decision:
    """One call for every file that the question asks the same of."""
    first = asked[0]
    alike = [check for check in asked if replace(check, media=first.media, why=first.why) == first]
    subject = episode.subject(first.tool)
    if first.why == ASKED:
        rest = [episode.subject(check.tool) for check in asked if check not in alike and check.why == ASKED]
        thought = f"the question {'also ' * bool(episode.steps)}asks about {subject}"
        thought += f", then {listing(rest, most=3)}" if rest else ""
    else:
        thought = f"{first.why}, so I check for {subject}"
    return _decision(first, [check.media for check in alike], thought, episode)


def _follow(leads: list[Check], episode: Episode) -> Decision:
    """Files share a call when there are too few steps left for one each."""
    first = leads[0]
    files = [lead.media for lead in leads if (lead.tool, lead.arguments) == (first.tool, first.arguments)]
    thought = f"{first.why}, so I check there for {episode.subject(first.tool)}"
    if episode.steps_left < 2 * len({(lead.tool, lead.media) for lead in leads}) and len(set(files)) > 1:
        return _decision(replace(first, span=None), files, thought, episode)
    return _decision(first, [first.media], thought, episode)


def _decision(check: Check, files: list[str], thought: str, episode: Episode) -> Decision:
    files = list(dict.fromkeys(files))
    arguments: dict[str, JsonValue] = {"media": files[0] if len(files) == 1 else list(files)}
    if check.span:
        arguments |= {"start_s": _tidy(check.span[0]), "end_s": _tidy(check.span[1])}
    arguments |= _chained(check.tool, files, episode) | dict(check.arguments)
    return Decision(thought=sentence(thought), tool=check.tool, input=arguments)


def _chained(tool: str, files: list[str], episode: Episode) -> dict[str, JsonValue]:
    """The latest result that this tool can build on."""
    if tool not in CHAINS or CHAINS[tool][0] not in episode.tools[tool].arguments.model_fields:
        return {}
    argument, source = CHAINS[tool]
    for number, step in reversed(list(enumerate(episode.steps, start=1))):
        usable = step.tool == source and step.result.status == "found"
        if usable and {check.media for check in checks_of(step, episode.looks)}.issuperset(files):
            return {argument: f"step {number}"}
    return {}


def _tidy(time_s: float) -> float:
    return int(time_s) if time_s == int(time_s) else time_s
