"""A reviewed trajectory: what the workbench approves, a dataset holds, and a trainer learns from."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from analysis.records import Run, Step, Verdict
from tool_runtime.results import FirstLook, Hazard

Mark = Annotated[int, Field(ge=1, le=5)]


class Source(BaseModel):
    """A video or picture that the question is about."""

    sha256: str
    look: FirstLook
    """Without its `activity`. `look.media` is the name that calls use."""


class Event(BaseModel):
    """A hazard that really is in the footage."""

    hazard: Hazard
    media: str
    start_s: float
    end_s: float


class Marks(BaseModel):
    """A reviewer's marks for the draft, before any correction."""

    logic: Mark
    relevance: Mark
    completeness: Mark


class Trajectory(BaseModel):
    id: str
    case: str
    """Trajectories of one case stay on one side of a split."""
    question: str
    paraphrases: list[str] = []
    sources: list[Source]
    earlier: list[Run] = []
    steps: list[Step]
    other_paths: list[list[Step]] = []
    answer: str
    verdict: Verdict
    """The true one."""
    events: list[Event] = []
    wrong_results: list[int] = []
    """The numbers, from 1, of the steps whose tool saw wrongly."""
    origin: Literal["run", "written", "drafted", "imported"] = "run"
    draft: list[Step] | None = None
    """The steps before correction, where a policy drafted any."""
    marks: Marks | None = None
    edited: bool = False
    second_person: bool = True
    """Whether someone other than its author approved it."""
