"""What probes, first looks and tools return. Seconds count from the first frame shown."""

from typing import Literal

from pydantic import BaseModel, Field

from tool_runtime.spans import Span

Status = Literal["found", "not_found", "inconclusive", "failed"]
Hazard = Literal["fire", "violence", "fall", "weapon", "anomaly"]
Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright picture."""


class Finding(BaseModel):
    label: str
    score: float = Field(ge=0, le=1)
    media: str
    start_s: float
    end_s: float
    at_s: float
    """The key frame: the moment that shows it best, and the one that the boxes belong to."""
    box: Box | None = None
    boxes: list[Box] | None = None
    """Each subject, where the finding is about several."""
    hazard: Hazard | None = None
    count: int | None = None
    reason: str | None = None
    keypoints: list[tuple[float, float, float]] | None = None
    """The 17 COCO points as x, y and score."""
    text: str | None = None


Enhancement = Literal["denoise", "brighten", "upscale", "sharpen"]
MOST_MOMENTS = 12


class PictureRef(BaseModel):
    """How to make a picture from the original. `tool_runtime.media.pictures.render` makes it."""

    media: str
    times_s: list[float] = Field(min_length=1, max_length=MOST_MOMENTS)
    """Several moments make a contact sheet."""
    box: Box | None = None
    """The part of each frame to show."""
    enhancements: list[Enhancement] = []
    """In the order applied. A picture with any is no longer the original, and says so on its face."""
    caption: str


class Unexamined(BaseModel):
    media: str
    start_s: float
    end_s: float
    what: str = "everything"
    why: str


class ToolResult(BaseModel):
    tool: str
    status: Status
    score: float = Field(default=0.0, ge=0, le=1)
    summary: str
    findings: list[Finding] = []
    candidates: list[Finding] | None = None
    """From tools that match a query: the ten nearest, best first, matched or not."""
    notes: list[str] = []
    """How the tool went about it, such as its plan and second thoughts."""
    limits: list[str] = []
    """Where the tool ran out of its allowance of close looks. The summary and the report both say so."""
    pictures: list[PictureRef] = []
    timeline: dict[str, list[tuple[float, float]]] = {}
    examined: dict[str, list[Span]] = {}
    not_examined: list[Unexamined] = []
    models: dict[str, str] = {}


class Probe(BaseModel):
    """What ingest makes of a file. A picture lasts 0 s and has one frame."""

    kind: Literal["video", "picture"]
    duration_s: float
    width: int
    height: int
    frames: int
    gaps: list[Span] = []
    warnings: list[str] = []


class Hint(BaseModel):
    """A stretch that the first look suspects. It is a lead to follow, not yet a finding."""

    hazard: Hazard
    score: float
    start_s: float
    end_s: float


class FirstLook(BaseModel):
    """All that is known of a file before any tool has run."""

    media: str
    probe: Probe
    hints: list[Hint] = []
    unseen: list[Unexamined] = []
    """Gaps, damage, and stretches too dark to judge."""
    activity: list[tuple[float, float]] = []
    """Seconds paired with how much of the picture changes there, from 0 to 1."""
