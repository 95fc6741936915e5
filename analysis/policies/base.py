"""The interface that every policy has."""

from typing import TYPE_CHECKING, Protocol

from tool_runtime.errors import ModelError

if TYPE_CHECKING:
    from analysis.episode import Episode


class PolicyError(ModelError):
    """A policy cannot go on, as when its server is down. The message is one line, written for the user."""


class Policy(Protocol):
    @property
    def name(self) -> str:
        """What runs record. It never holds credentials."""

    def warm_up(self) -> None:
        """Load or check whatever the first step would otherwise wait for."""

    def write(self, episode: "Episode") -> str:
        """The next turn, in the form that `analysis.turns.parse` reads."""
