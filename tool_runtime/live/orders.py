"""What to watch for, where in the picture, and when."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, model_validator

from tool_runtime.results import Hazard

MOST_ZONES = 4
MOST_MASKS = 16
LEAST_ZONE_SIDE = 0.1
GRID = 200
DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Wants:
    hazards: tuple[Hazard, ...] = ()
    events: tuple[str, ...] = ()
    """Phrases that become anomaly rules."""
    things: tuple[str, ...] = ()
    """Phrases for the detector."""


class Area(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field("", max_length=40, pattern=r"^\P{C}*$")
    box_xyxy_norm: tuple[Share, Share, Share, Share]

    @model_validator(mode="after")
    def _has_size(self) -> Self:
        x1, y1, x2, y2 = self.box_xyxy_norm
        if x1 >= x2 or y1 >= y2:
            raise ValueError("a box needs x1 < x2 and y1 < y2")
        return self


class Areas(BaseModel):
    """With zones, nothing outside them is judged. Nothing under a mask is."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    zones: tuple[Area, ...] = Field((), max_length=MOST_ZONES)
    masks: tuple[Area, ...] = Field((), max_length=MOST_MASKS)

    @model_validator(mode="after")
    def _leaves_something(self) -> Self:
        if len({zone.name for zone in self.zones} - {""}) < len(self.zones):
            raise ValueError("each zone needs a name of its own")
        for zone in self.zones:
            x1, y1, x2, y2 = zone.box_xyxy_norm
            if min(x2 - x1, y2 - y1) < LEAST_ZONE_SIDE - 1e-6:
                raise ValueError(f"the zone {zone.name} must span at least a tenth of the picture each way")
            if not (_covered((zone,)) & ~_covered(self.masks)).any():
                raise ValueError(f"the masks cover all of the zone {zone.name}")
        if self.unwatched_share == 1:
            raise ValueError("the masks cover the whole picture")
        return self

    @property
    def unwatched_share(self) -> float:
        watched = ~_covered(self.masks)
        return 1 - float((watched & _covered(self.zones) if self.zones else watched).mean())


def _covered(areas: tuple[Area, ...]) -> NDArray[np.bool_]:
    grid = np.zeros((GRID, GRID), bool)
    for area in areas:
        x1, y1, x2, y2 = (round(side * GRID) for side in area.box_xyxy_norm)
        grid[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)] = True
    return grid


class Hours(BaseModel):
    """From `start` on each of the days until `end` next comes round, which may be the day after."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    days: tuple[Annotated[int, Field(ge=0, le=6)], ...] = Field(min_length=1, max_length=7, description="Monday is 0")
    start: time
    end: time
    zone: Annotated[ZoneInfo, PlainSerializer(str)]

    @model_validator(mode="after")
    def _is_local(self) -> Self:
        if self.start.tzinfo or self.end.tzinfo:
            raise ValueError("give the times without an offset, since the zone sets it")
        return self

    def include(self, moment: datetime) -> bool:
        local = moment.astimezone(self.zone)
        if self.start < self.end:
            return local.weekday() in self.days and self.start <= local.time() < self.end
        if local.time() >= self.start:
            return local.weekday() in self.days
        return local.time() < self.end and (local - timedelta(days=1)).weekday() in self.days

    def __str__(self) -> str:
        days = "every day" if len(set(self.days)) == len(DAYS) else ", ".join(DAYS[day] for day in sorted(self.days))
        overnight = " the next day" if self.end <= self.start else ""
        return f"{days} from {self.start:%H:%M} to {self.end:%H:%M}{overnight} ({self.zone})"
