"""Play many episodes at once with a language model, and keep their tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from analysis.episode import Episode
from analysis.policies.chat import Chat, Tokens
from analysis.turns import parse
from training.tasks import Task

SPARE_CALLS = 4
"""Beyond the longest valid path. An episode that needs more has lost its way, and is cut off."""


@dataclass
class Rollout:
    task: Task
    episode: Episode
    tokens: Tokens
    """The policy's are those that it sampled, never its text encoded again."""
    turns: list[str] = field(default_factory=list)
    """What the policy wrote, and each observation, in turn."""
    finished: bool = False
    cut_off: bool = False

    @property
    def open(self) -> bool:
        return not (self.finished or self.cut_off)

    def take(self, written: list[int], chat: Chat, most_tokens: int) -> None:
        unended = [] if written[-1:] == [chat.end_id] else [chat.end_id]
        self.tokens += Tokens(written + unended, [True] * len(written) + [False] * len(unended), [])
        self.turns.append(chat.text(written))
        decision = parse(self.turns[-1])
        if decision is None:
            self.finished = True
            return
        earlier = [step.result for step in self.episode.steps]
        result = self.episode.objection(decision) or self.task.observe(decision, earlier)
        self.episode = self.episode.after(decision, result)
        self.turns.append(f"Observation: {result.summary}")
        seen = self.tokens + chat.observation(self.episode)
        lost = len(self.episode.steps) > max(map(len, self.task.paths)) + SPARE_CALLS
        self.cut_off = lost or self.episode.over or len(seen.ids) > most_tokens
        if not self.cut_off:
            self.tokens = seen


Write = Callable[[Sequence[Rollout]], list[list[int]] | None]
"""The tokens of each rollout's next turn, or None to end. It is asked with no rollouts too, since several processes
have to write in step until all have finished."""


def roll_out(tasks: Sequence[Task], tries: int, chat: Chat, write: Write, most_tokens: int) -> list[list[Rollout]]:
    """A case whose first prompt is already over `most_tokens` is not played. vLLM would refuse the whole batch."""
    prompts = [chat.prompt(task.episode) for task in tasks]
    groups = [
        [
            Rollout(task, task.episode, Tokens(prompt.ids, [False] * len(prompt.ids), prompt.images))
            for _ in range(tries)
        ]
        for task, prompt in zip(tasks, prompts, strict=True)
    ]
    playing = [rollout for group in groups for rollout in group if len(rollout.tokens.ids) <= most_tokens]
    while (turns := write(playing)) is not None:
        for rollout, written in zip(playing, turns, strict=True):
            rollout.take(written, chat, most_tokens)
        playing = [rollout for rollout in playing if rollout.open]
    return groups
