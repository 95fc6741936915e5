"""Before a judge may pay rewards, it must tell good work from work that is plainly bad."""

import random
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from analysis.episode import Episode
from analysis.records import Decision
from analysis.request import HAZARD_TOOLS
from analysis.wording import listing
from tool_runtime.errors import InputError
from training.grading import grade
from training.judge.base import Judge
from training.judge.family import families
from training.tasks import Task

LEAST_SHARE = 0.8
FEWEST_PAIRS = 10
OFF_TOPIC_TOOLS = (*HAZARD_TOOLS.values(), "count_crowd", "estimate_pose", "read_plates", "recognize_scene")
"""Those that need nothing but a file, less the navigation tools, which any question may use."""


class Ranking(BaseModel):
    pairs: int
    right: int
    """The reference came out strictly ahead. A tie does not count, nor does an unreadable verdict."""
    unreadable: int


class Qualification(BaseModel):
    judge: str
    truncated: Ranking
    off_topic: Ranking


def qualify(judge: Judge, tasks: Sequence[Task], policy_base: str) -> Qualification:
    """Raises InputError unless this judge may mark a policy that is built on this hub model or folder."""
    if shared := families(policy_base) & {family for name in judge.models() for family in families(name)}:
        raise InputError(f"the judge {judge.name} is of the policy's own family ({listing(sorted(shared))})")
    found = rank(judge, tasks)
    for kind, ranking in (("truncated", found.truncated), ("off-topic", found.off_topic)):
        if ranking.pairs < FEWEST_PAIRS:
            raise InputError(
                f"a judge must be tried on {FEWEST_PAIRS} {kind} trajectories, and there are {ranking.pairs}"
            )
        if ranking.right < LEAST_SHARE * ranking.pairs:
            unread = f" ({ranking.unreadable} verdicts could not be read)" if ranking.unreadable else ""
            raise InputError(
                f"the judge {judge.name} ranks the reference above only {ranking.right} of {ranking.pairs} {kind} "
                f"trajectories{unread}, and must reach {LEAST_SHARE:.0%}; choose another judge, or none"
            )
    return found


def rank(judge: Judge, tasks: Sequence[Task]) -> Qualification:
    tasks = [task for task in tasks if task.demonstration]
    references = judge.score([replace(task.episode, steps=task.demonstration) for task in tasks])
    rankings = []
    for spoil in (_truncated, _off_topic):
        pairs = [(good, spoilt) for good, task in zip(references, tasks, strict=True) if (spoilt := spoil(task))]
        scores = zip(pairs, judge.score([spoilt for _, spoilt in pairs]), strict=True)
        read = [good.total > bad.total for (good, _), bad in scores if good and bad]
        rankings.append(Ranking(pairs=len(pairs), right=sum(read), unreadable=len(pairs) - len(read)))
    return Qualification(judge=judge.name, truncated=rankings[0], off_topic=rankings[1])


def _truncated(task: Task) -> Episode | None:
    """The first half, where that leaves something undone."""
    steps = task.demonstration[: len(task.demonstration) // 2]
    return None if grade(task, steps).complete else replace(task.episode, steps=steps)


def _off_topic(task: Task) -> Episode | None:
    """Sound calls on the same files, of tools that no valid path uses."""
    episode, used = task.episode, {wanted.tool for path in task.paths for wanted in path}
    tools = [tool for tool in OFF_TOPIC_TOOLS if tool in episode.tools and tool not in used]
    random.Random(task.id).shuffle(tools)
    for step, tool in zip(task.demonstration, tools, strict=False):
        thought = f"I check the footage for {episode.subject(tool)}."
        call = Decision(thought=thought, tool=tool, input={"media": step.input.get("media")})
        episode = episode.after(call, task.observe(call, [earlier.result for earlier in episode.steps]))
    return episode if episode.steps else None
