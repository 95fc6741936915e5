"""Greedy decoding under the grammar, in as few passes of the model as will give the same turn.

A pass over several tokens costs little more than a pass over one. So each carries the tokens that the grammar forces
and a guess at those after them, and the model's own choices decide how much of the guess stands.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from analysis.policies.base import PolicyError
from analysis.policies.constraint import Turn
from analysis.policies.guesses import Guesses

if TYPE_CHECKING:
    from PIL.Image import Image

    from analysis.policies.chat import Tokens

Logits = NDArray[np.float32]


class Memory(Protocol):
    """A model together with the keys and values of what it has read."""

    def read(self, tokens: list[int], start: int, rows: int, images: Sequence["Image"]) -> Logits:
        """Forget all from position `start` on, read these tokens there, and give the logits after the last `rows`."""


class Network(Protocol):
    def memory(self) -> Memory: ...


class Context:
    """Reads only what differs from the tokens that it read last."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._tokens: list[int] = []

    def logits(self, tokens: list[int], rows: int, images: Sequence["Image"] = ()) -> Logits:
        """Tokens do not tell one picture from another, so with `images` everything is read afresh."""
        start, most = 0, 0 if images else min(len(self._tokens), len(tokens) - rows)
        while start < most and self._tokens[start] == tokens[start]:
            start += 1
        self._tokens = tokens[:start]
        logits = self._memory.read(tokens[start:], start, rows, images)
        self._tokens = tokens
        return logits


def decode(context: Context, prompt: "Tokens", turn: Turn, guesses: Guesses) -> Turn:
    """Stops as soon as the model has chosen to answer, since the report is computed."""
    images = prompt.images
    guesses.begin(prompt.ids)
    turn.add(*turn.forced())
    while not turn.settled:
        guessed = guesses.after(turn)
        rows = context.logits(prompt.ids + turn.tokens + guessed, len(guessed) + 1, images)
        images = []
        for logits, guess in zip(rows, [*guessed, None], strict=True):
            turn.add(_best(logits, turn))
            if turn.tokens[-1] != guess or turn.settled:
                break
        turn.add(*turn.forced())
    guesses.learn(turn.tokens)
    return turn


def _best(logits: Logits, turn: Turn) -> int:
    allowed = np.flatnonzero(turn.allowed())
    best = int(allowed[logits[allowed].argmax()])
    if not np.isfinite(logits[best]):
        raise PolicyError("the model's scores are not numbers, so its weights are damaged or its training diverged")
    return best
