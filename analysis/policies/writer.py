"""A loaded model, writing turns for any number of threads."""

import logging
import threading

from analysis.episode import Episode
from analysis.policies.base import PolicyError
from analysis.policies.chat import Chat
from analysis.policies.constraint import Constraint
from analysis.policies.decoding import Context, Network, decode
from analysis.policies.guesses import Guesses
from analysis.policies.repair import repaired
from analysis.turns import NO

TURN_TOKENS = 256
"""The room that a prompt must leave in the model's context."""
log = logging.getLogger(__name__)


class Writer:
    def __init__(self, chat: Chat, network: Network, context_tokens: int) -> None:
        self._chat, self._network = chat, network
        self._most_tokens = context_tokens - TURN_TOKENS
        self._constraint = Constraint(chat.tokenizer)
        self._guesses = Guesses()
        self._thread = threading.local()
        self._lock = threading.Lock()
        """One turn takes every core, so threads take turns. Each keeps its own context."""

    def write(self, episode: Episode) -> str:
        with self._lock:
            prompt = self._chat.prompt(episode)
            if len(prompt.ids) > self._most_tokens:
                return self._out_of_room(episode, len(prompt.ids))
            if not hasattr(self._thread, "context"):
                self._thread.context = Context(self._network.memory())
            turn = decode(self._thread.context, prompt, self._constraint.turn(episode), self._guesses)
        return NO if turn.answers else repaired(turn.text, episode)

    def _out_of_room(self, episode: Episode, tokens: int) -> str:
        """A run that has made calls ends with its report, which names whatever is left unexamined."""
        cause = f"the case takes {tokens:,} tokens, and this policy can read {self._most_tokens:,}"
        if not episode.steps:
            raise PolicyError(f"{cause}; ask about fewer files, or use the playbook")
        log.warning("A run ends after %d steps: %s", len(episode.steps), cause)
        return NO
