"""The interface that every judge has."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from pydantic import BaseModel, Field

from analysis.episode import Episode

Share = Annotated[float, Field(ge=0, le=1)]


class JudgeScores(BaseModel):
    logic: Share
    relevance: Share
    completeness: Share

    @property
    def total(self) -> float:
        return self.logic + self.relevance + self.completeness


class Judge(Protocol):
    @property
    def name(self) -> str:
        """What model cards record. It never holds credentials, an address or a path."""

    def models(self) -> list[str]:
        """Every name that its model is known by, to tell its family."""

    def score(self, episodes: Sequence[Episode]) -> list[JudgeScores | None]:
        """For episodes that have ended. None stands for a verdict that could not be read, and is not a low mark."""


def share_of(mark: int) -> float:
    """From a mark of 1 to 5."""
    return (mark - 1) / 4
