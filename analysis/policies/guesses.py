"""Guesses at how a turn goes on, from what followed the same tokens in its prompt or in earlier turns.

They only save time: the model checks each one.
"""

from collections.abc import Iterator

from analysis.policies.constraint import Turn

WIDTHS = (8, 4, 2, 1)
"""How many of the latest tokens to match, the surest first."""
MOST_GUESSED = 8
MOST_REMEMBERED = 200_000

Followers = dict[tuple[int, ...], int]


class Guesses:
    def __init__(self) -> None:
        self._in_prompt: Followers = {}
        self._in_turns: Followers = {}

    def begin(self, prompt: list[int]) -> None:
        self._in_prompt = dict(_followers(prompt))

    def learn(self, turn: list[int]) -> None:
        if len(self._in_turns) > MOST_REMEMBERED:
            self._in_turns.clear()
        self._in_turns.update(_followers(turn))

    def after(self, turn: Turn) -> list[int]:
        """Tokens that the grammar admits next."""
        ahead = turn.copy()
        while len(ahead.tokens) < len(turn.tokens) + MOST_GUESSED and not ahead.settled:
            if not (tokens := ahead.forced() or self._next(ahead)):
                break
            ahead.add(*tokens)
        return ahead.tokens[len(turn.tokens) :]

    def _next(self, turn: Turn) -> list[int]:
        for width in WIDTHS:
            for followers in (self._in_prompt, self._in_turns):
                token = followers.get(tuple(turn.tokens[-width:]))
                if token is not None and turn.admits(token):
                    return [token]
        return []


def _followers(tokens: list[int]) -> Iterator[tuple[tuple[int, ...], int]]:
    return ((tuple(tokens[at - width : at]), tokens[at]) for width in WIDTHS for at in range(width, len(tokens)))
