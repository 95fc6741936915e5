"""A judge small enough for a CPU. It cannot weigh a whole episode, so it is asked only what one sentence is about.

The model says which topic the question raises, and whether each thought is about its call. Which hints and leads were
open, and which were followed, is read from the episode.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from analysis.agenda import hints_and_leads, open_leads
from analysis.coverage import untried
from analysis.episode import Episode
from analysis.records import Decision
from analysis.request import HAZARD_TOOLS
from analysis.wording import plain
from training.judge.base import JudgeScores

NO_TOOL = "a greeting, thanks or small talk"
SEARCH = "when or where a thing can be seen"
TOPICS = {
    "detect_anomaly": "crimes, accidents or anything unusual",
    "detect_fire_smoke": "fire or smoke",
    "detect_violence": "fights or assaults",
    "detect_fall": "someone falling or lying on the ground",
    "detect_weapon": "weapons",
    "count_crowd": "the number of people",
    "recognize_scene": "the kind of place",
    "read_plates": "number plates",
    "estimate_pose": "body poses",
    "match_person": "finding a person from a picture",
    "match_vehicle": "finding a vehicle from a picture",
    "match_gait": "the way someone walks",
    **dict.fromkeys(("find_segment", "find_frame", "detect_objects"), SEARCH),
    **dict.fromkeys(("zoom", "enhance"), "a closer or clearer picture"),
    **dict.fromkeys(("browse", "describe"), "a description or summary"),
}
MOST_CHARS = 600
BLANK = "N/A"
"""The model says yes to some topics more readily than to others. What it says of this text is taken off."""


@dataclass(frozen=True)
class SmallJudge:
    name: str
    log_odds: Callable[[Sequence[str]], Mapping[str, float]]

    def models(self) -> list[str]:
        return [self.name, "t5"]

    def score(self, episodes: Sequence[Episode]) -> list[JudgeScores | None]:
        asked = {(episode.question, topic) for episode in episodes for topic in _topics(episode)}
        asked |= {(step.thought, _topic(step.tool, episode)) for episode in episodes for step in episode.steps}
        asked |= {(BLANK, topic) for _, topic in asked}
        odds = self.log_odds([_prompt(*pair) for pair in asked])
        about = {(text, topic): odds[_prompt(text, topic)] - odds[_prompt(BLANK, topic)] for text, topic in asked}
        if not all(map(math.isfinite, about.values())):
            return [None] * len(episodes)
        return [_scores(episode, about) for episode in episodes]


def _prompt(text: str, topic: str) -> str:
    flat = plain(text)[:MOST_CHARS].replace('"', "'")
    return f'Request: "{flat}"\nIs this request about {topic}?\nOPTIONS:\n- yes\n- no'


def _topic(tool: str, episode: Episode) -> str:
    return TOPICS.get(tool) or episode.subject(tool)


def _topics(episode: Episode) -> set[str]:
    return {NO_TOOL, *(_topic(tool, episode) for tool in episode.tools)}


def _scores(episode: Episode, about: Mapping[tuple[str, str], float]) -> JudgeScores:
    best = max(about[episode.question, topic] for topic in _topics(episode))
    fit = {topic: math.exp(about[episode.question, topic] - best) for topic in _topics(episode)}
    logic, relevance, covered = [], [], set()
    for index, step in enumerate(episode.steps):
        before, topic = replace(episode, steps=episode.steps[:index]), _topic(step.tool, episode)
        call = Decision(thought=step.thought, tool=step.tool, input=step.input)
        sound = step.tool in episode.tools and not before.objection(call)
        logic.append(sound * (1 + math.tanh(about[step.thought, topic] / 2)) / 2)
        relevance.append(sound and max(_follows_up(index, episode), _asked_for(step.tool, episode, fit)))
        covered |= {topic} if sound else set()
    followed = [not untried(check, episode.steps, episode.looks) for check in hints_and_leads(episode)]
    answered = math.fsum(fit[topic] for topic in covered or {NO_TOOL}) / math.fsum(fit.values())
    return JudgeScores(
        logic=fmean(logic or [fit[NO_TOOL]]),
        relevance=fmean(relevance or [fit[NO_TOOL]]),
        completeness=answered * fmean(followed or [1]),
    )


def _asked_for(tool: str, episode: Episode, fit: Mapping[str, float]) -> float:
    """An open question asks for every hazard."""
    openly = fit.get(TOPICS["detect_anomaly"], 0) if tool in HAZARD_TOOLS.values() else 0
    return max(fit[_topic(tool, episode)], openly)


def _follows_up(index: int, episode: Episode) -> bool:
    """Whether a step takes up a hint or lead that was open, or a later step builds on it."""
    feeds = any(f"step {index + 1}" in later.input.values() for later in episode.steps[index + 1 :])
    before = replace(episode, steps=episode.steps[:index])
    return feeds or any(check.tool == episode.steps[index].tool for check in open_leads(before))
