"""`analysis.grammar` enforced on a model's tokens, one turn at a time or for a batch in `generate`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from llguidance.gbnf_to_lark import gbnf_to_lark
from llguidance.hf import from_tokenizer
from numpy.typing import NDArray

from analysis.episode import Episode
from analysis.grammar import STRING_CHAR, grammar
from analysis.policies.base import PolicyError
from analysis.turns import NO

if TYPE_CHECKING:
    import torch

KEPT_GRAMMARS = 128
FINISHING = NO.partition(".")[0]
SLICES = [STRING_CHAR + "{1,10}", STRING_CHAR + "{1,30}"]
"""Sets of tokens that llguidance can admit whole inside prose and strings, without trying each."""


class Constraint:
    """Make one for a tokenizer and keep it. Threads may share it."""

    def __init__(self, tokenizer: Any) -> None:
        self._vocabulary = from_tokenizer(tokenizer, slices=SLICES)
        self._compiled = lru_cache(KEPT_GRAMMARS)(self._compile)

    def turn(self, episode: Episode) -> "Turn":
        return Turn(self._compiled(grammar(episode)).deep_copy(), self._vocabulary)

    def processor(self, episodes: Sequence[Episode]) -> "Processor":
        """For one call of `generate`, whose rows continue these episodes."""
        return Processor([self.turn(episode) for episode in episodes])

    def _compile(self, rules: str) -> LLMatcher:
        return LLMatcher(self._vocabulary, gbnf_to_lark(rules), log_level=0)


class Turn:
    """A turn that is being written."""

    def __init__(self, matcher: LLMatcher, vocabulary: LLTokenizer, tokens: Sequence[int] = ()) -> None:
        self._matcher, self._vocabulary = matcher, vocabulary
        self.tokens = list(tokens)
        self._check()

    @property
    def text(self) -> str:
        return self._vocabulary.decode_str(self.tokens)

    @property
    def over(self) -> bool:
        return self._matcher.is_stopped()

    @property
    def answers(self) -> bool:
        """Whether it has become the final answer, and can no longer be a call."""
        return self.text.startswith(FINISHING)

    @property
    def settled(self) -> bool:
        return self.over or self.answers

    def copy(self) -> "Turn":
        return Turn(self._matcher.deep_copy(), self._vocabulary, self.tokens)

    def allowed(self) -> NDArray[np.bool_]:
        """For each token, whether it may come next. Once the turn is over, only the end marker may."""
        allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8) > 0
        self._check()
        return allowed

    def forced(self) -> list[int]:
        """The tokens that must come next."""
        return self._matcher.compute_ff_tokens()

    def admits(self, token: int) -> bool:
        return bool(self._matcher.validate_tokens([token]))

    def add(self, *tokens: int) -> None:
        self._matcher.consume_tokens(list(tokens))
        self._check()
        self.tokens += tokens

    def _check(self) -> None:
        if self._matcher.is_error():
            raise PolicyError(f"the model cannot be held to its grammar: {self._matcher.get_error().splitlines()[0]}")


class Processor:
    """A logits processor for sampling or greedy search. Beams, which swap rows, would confuse it."""

    def __init__(self, turns: list[Turn]) -> None:
        self._turns = turns
        self._started = False

    def __call__(self, input_ids: "torch.Tensor", scores: "torch.Tensor") -> "torch.Tensor":
        import torch

        allowed = np.zeros(scores.shape, np.bool_)  # a model may have more outputs than its tokenizer has tokens
        for row, turn, latest in zip(allowed, self._turns, input_ids[:, -1].tolist(), strict=True):
            if self._started and not turn.over:
                turn.add(latest)
            mask = turn.allowed()[: len(row)]
            row[: len(mask)] = mask
        self._started = True
        return scores.masked_fill(~torch.from_numpy(allowed).to(scores.device), -torch.inf)
