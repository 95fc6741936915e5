"""The shape that every tool has."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Annotated, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from tool_runtime.results import Finding, Hazard, PictureRef

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from tool_runtime.footage import Footage
    from tool_runtime.index.samples import Samples

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Arguments(BaseModel):
    """What every tool takes. A tool with more arguments subclasses this."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    media: str | Annotated[list[str], Field(min_length=1)] = Field(description="A file's name, or a list of names")
    start_s: Seconds | None = Field(None, description="Start at this second")
    end_s: Seconds | None = Field(None, description="Stop at this second")

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end_s is not None and self.end_s < (self.start_s or 0):
            raise ValueError("end_s is before start_s")
        return self

    @property
    def media_names(self) -> list[str]:
        return [self.media] if isinstance(self.media, str) else list(dict.fromkeys(self.media))

    @property
    def query_names(self) -> list[str]:
        """The file to look for, in tools that take one."""
        return [query] if (query := getattr(self, "query", None)) else []


@dataclass(frozen=True)
class Evidence:
    """What a tool saw in one file. The runner turns this into a result."""

    score: float
    findings: list[Finding] = field(default_factory=list)
    timeline: list[tuple[float, float]] = field(default_factory=list)
    _: KW_ONLY
    candidates: list[Finding] | None = None
    doubt: str | None = None
    """Why finding nothing does not settle the question."""
    notes: list[str] = field(default_factory=list)
    """How the tool went about it, a sentence each, for the analyst to read in the step."""
    pictures: list[PictureRef] = field(default_factory=list)
    remark: str | None = None
    """What else the summary must say. Unlike a doubt, it leaves the status alone."""
    limit: str | None = None
    """What got no close look, because the tool's allowance ran out. It leaves the status alone, but is reported."""
    only_at_s: list[float] | None = None
    """The frames, where the tool looked at just those and not at its whole span."""
    models: dict[str, str] = field(default_factory=dict)
    """Models that it used besides those of the tool's roles, such as a served one."""


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    """One short sentence, for prompts, forms and the command line."""
    subject: str
    """What it looks for, to complete "No ... found" and "... was not examined"."""
    arguments: type[A]
    examine: Callable[["Footage", A], Evidence]
    roles: tuple[str, ...] = ("embedder",)
    hazard: Hazard | None = None
    leads: tuple[str, ...] = ()
    """The tools to run next over the span of each finding."""
    glance: Callable[["Samples"], "NDArray[np.float32]"] | None = None
    """A cheap score for each of the index's samples. The first look hints at the hazard where it reaches 0.5."""
    takes_folders: bool = False
    """Whether a folder of frames may stand for a file. Its `Footage` has no index to read."""
    settings: Callable[[], object] | None = None
    """Whatever the site has set that changes this tool's results. A cached result is kept only while it holds."""
