"""The loop that joins an episode to a policy and to the tools."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from analysis.clocks.asking import Reading, read
from analysis.clocks.clock import Clocks
from analysis.clocks.telling import with_clock_times
from analysis.episode import Episode
from analysis.limits import check_question
from analysis.policies.base import Policy
from analysis.questions.understand import understand
from analysis.records import Decision, Run, Step
from analysis.report import report
from analysis.turns import parse
from tool_runtime.errors import InputError
from tool_runtime.media.source import Library
from tool_runtime.results import ToolResult

if TYPE_CHECKING:
    from tool_runtime.index.look import Progress

Observe = Callable[[Decision, Sequence[ToolResult]], ToolResult]
"""Answers a call, given the results of the steps before it."""


def investigate(
    question: str,
    library: Library,
    policy: Policy,
    *,
    done: Sequence[Step] = (),
    earlier: Sequence[Run] = (),
    clocks: Clocks | None = None,
    on_progress: "Callable[[Progress], None] | None" = None,
) -> Iterator[Decision | Step | Run]:
    """Yield each decision before its tool runs, the step after, and the run last.

    `done` resumes an interrupted run, and is not yielded again. `earlier` holds the runs that this one follows up,
    oldest first. With `clocks`, the question may name cameras and times of day, and the report gives real times.
    """
    from tool_runtime.index.look import first_look
    from tool_runtime.tools.registry import tools
    from tool_runtime.tools.runner import run_tool

    check_question(question)
    if not library:
        raise InputError("there is no video or picture to look at")
    looks = {name: first_look(media, on_progress) for name, media in library.items()}
    asked = (
        read(question, looks, earlier, clocks) if clocks else Reading(question, understand(question, looks, earlier))
    )
    episode = Episode(asked.question, asked.request, looks, tools(), tuple(earlier), tuple(done), library)
    for event in play(episode, policy, lambda call, results: run_tool(call.tool, call.input, library, results)):
        if clocks and isinstance(event, Run):
            event = with_clock_times(event.model_copy(update={"question": question}), clocks, asked.notes)
        yield event


def play(episode: Episode, policy: Policy, observe: Observe) -> Iterator[Decision | Step | Run]:
    """Drive an episode to its end, with real, replayed or simulated observations."""
    while not episode.over and (decision := parse(policy.write(episode))):
        yield decision
        result = episode.objection(decision) or observe(decision, [step.result for step in episode.steps])
        episode = episode.after(decision, result)
        yield episode.steps[-1]
    yield report(episode, policy.name)
