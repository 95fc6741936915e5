"""An item's working copy. It is small, since observations are kept apart and only named here."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, JsonValue

from analysis.records import Verdict
from training.trajectories import Event, Mark
from webapp.guard.storable import NOT_TEXT


def _storable(text: str) -> str:
    if NOT_TEXT.search(text):
        raise ValueError("it holds bytes that are not text")
    return text.strip()


Text = Annotated[str, AfterValidator(_storable)]


class Line(BaseModel):
    """A step, whose observation may still be to come."""

    thought: str
    tool: str
    input: dict[str, JsonValue]
    observation: int
    accepted: bool = False
    stale: bool = False
    """A step that it built on has changed."""
    wrong: bool = False
    """The tool saw wrongly."""


class Paraphrase(BaseModel):
    text: str
    approved: bool


class Scores(BaseModel):
    logic: Mark | None = None
    relevance: Mark | None = None
    completeness: Mark | None = None


class Sheet(BaseModel):
    paths: list[list[Line]] = [[]]
    """The trajectory, then other valid ones."""
    verdict: Verdict | None = None
    events: list[Event] | None = None
    """While these two are None, they follow the tools' results."""
    scores: Scores = Scores()
    paraphrases: list[Paraphrase] = []
