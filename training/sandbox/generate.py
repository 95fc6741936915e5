"""From a seed to tasks, each played out by the playbook with the true request."""

from collections.abc import Iterator
from random import Random

from analysis.agenda import hints_and_leads
from analysis.coverage import checks_of, untried
from analysis.episode import Episode
from analysis.next_call import next_call
from analysis.records import Decision, Run, Verdict
from analysis.report import report
from analysis.verdict import verdict_of
from analysis.wording import listing, sentence
from tool_runtime.spans import overlap
from tool_runtime.tools.registry import tools
from training.grading import NAVIGATION
from training.sandbox.asks import paths_of
from training.sandbox.follow_ups import follow_up
from training.sandbox.incidents import world_for
from training.sandbox.phrasings import Split, Writer
from training.sandbox.questions import Question, one, question
from training.sandbox.typos import recased
from training.sandbox.world import World
from training.tasks import Task, Wanted

FOLLOW_UP_SHARE = 0.05


def tasks(split: Split, count: int, seed: int = 0) -> Iterator[Task]:
    """A task depends only on its split, its seed and its number."""
    for number in range(count):
        name = f"{split}-{seed}-{number}"
        yield task(name, Writer(split, Random(name)))


def task(name: str, writer: Writer) -> Task:
    earlier: tuple[Run, ...] = ()
    asked = one(writer) if (follows := writer.chance(FOLLOW_UP_SHARE)) else question(writer)
    request = asked.request()
    world = world_for(request.checks, asked.case.looks, writer)
    if follows:
        earlier = (report(_played(Episode(asked.text, request, world.looks, tools()), world)[0], "playbook"),)
        asked = follow_up(asked, earlier[0], writer)
        request = asked.request()
    start = Episode(recased(asked.text, writer.rng), request, world.looks, tools(), earlier)
    end, leads = _played(start, world)
    verdict = verdict_of(end)
    paths = paths_of(asked.asks, world.looks, leads)
    return Task(name, _kind(asked, leads), start, world, paths, verdict, end.steps, _answer(end, verdict))


def _played(episode: Episode, world: World) -> tuple[Episode, list[Wanted]]:
    """The end of the episode, and the calls in it that followed a hint or a lead."""
    leads: list[Wanted] = []
    while not episode.over and (call := next_call(episode)):
        after = episode.after(call, world(call, [step.result for step in episode.steps]))
        if not any(untried(check, episode.steps, episode.looks) for check in episode.request.checks):
            leads += _owed(call, episode, after)
        episode = after
    return episode, leads


def _owed(call: Decision, before: Episode, after: Episode) -> Iterator[Wanted]:
    """What the call had to cover, without its padding."""
    looks = before.looks
    for made in checks_of(after.steps[-1], looks):
        parts = [
            shared
            for lead in hints_and_leads(before)
            if (lead.tool, lead.media) == (made.tool, made.media)
            for part in untried(lead, before.steps, looks)
            if (shared := overlap(part, made.extent(looks)))
        ]
        covers = (min(start_s for start_s, _ in parts), max(end_s for _, end_s in parts))
        yield Wanted(call.tool, {"media": made.media}, covers)


def _kind(asked: Question, leads: list[Wanted]) -> str:
    if any(lead.tool not in NAVIGATION for lead in leads):
        return "cascade"
    chained = len(asked.asks) > 1 or any(
        ask.intent in ("violence", "pose_violence", "open", "event") for ask in asked.asks
    )
    return "chain" if chained or leads else "single" if asked.asks else "none"


def _answer(episode: Episode, verdict: Verdict) -> str:
    """Short, since the product writes the report itself."""
    if verdict == "incident":
        labels = [finding.label for step in episode.steps for finding in step.result.findings if finding.hazard]
        return sentence(f"found: {listing(labels, most=3)}")
    if episode.request.ask_backs:
        return episode.request.ask_backs[0].question
    if verdict == "inconclusive":
        return "This could not be settled."
    if not episode.request.checks:
        return "Ask me what to look for in the footage."
    return "The checks found no hazard." if verdict == "clear" else "The steps above give the answer."
