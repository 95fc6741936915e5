"""What a watch tells whoever runs it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Fault = Literal["dead", "frozen", "blind", "overloaded", "broken"]


@dataclass(frozen=True)
class Sighting:
    kind: str
    """A hazard, or `anomaly: RULE` or `thing: PHRASE`. Only sightings of one kind and zone are repeats."""
    label: str
    score: float
    reason: str
    zone: str = ""


@dataclass(frozen=True)
class Seen:
    """From one Unix time to another."""

    sighting: Sighting
    at: float
    last_at: float
    jpeg: bytes


@dataclass(frozen=True)
class Judged:
    """A folder's file, judged to its end."""

    path: Path
    signature: str
    sha256: str
    seen: list[Seen] = field(default_factory=list)
    fault: str = ""
    """Why some or all of it could not be judged."""
    note: str = ""
    """Why it did not have to be."""


@dataclass(frozen=True)
class Status:
    is_ready: bool = False
    """Whether anything has been looked at yet, and so whether having no fault means anything."""
    faults: dict[Fault, str] = field(default_factory=dict)
    """Each with its cause."""
    strain: str = ""
    """How it is falling behind. If that lasts, it is a fault."""
    lag_s: float = 0.0
    missed_s: float = 0.0
    """Footage that was never judged for want of time, or was lost on the way, since the watch began."""
