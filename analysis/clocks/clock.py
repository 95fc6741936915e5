"""A file's place in real time. All arithmetic is in UTC, since Python adds to a zoned time by the wall clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from tool_runtime.errors import InputError


@dataclass(frozen=True)
class Clock:
    camera: str
    zone: ZoneInfo
    start: datetime
    """The true moment of the first frame: any correction is already in it."""

    def at(self, seconds: float) -> datetime:
        return (self.start.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(self.zone)

    def text(self, seconds: float) -> str:
        return written(self.at(seconds))


@dataclass(frozen=True)
class Clocks:
    """Both by file name. A file may have a camera and no clock."""

    known: Mapping[str, Clock] = field(default_factory=dict)
    cameras: Mapping[str, str] = field(default_factory=dict)


def written(moment: datetime) -> str:
    """The month is a word, so that no reader can take it for the day."""
    return f"{moment:%H:%M:%S %Z}".strip() + f" on {moment.day} {moment:%b %Y}"


def instants(wall: datetime, zone: tzinfo) -> list[datetime]:
    """When clocks in the zone showed this: twice as daylight saving ends, and never as it begins. In UTC."""
    both = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return sorted(moment for moment in both if moment.astimezone(zone).replace(tzinfo=None) == wall)


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def zone_named(name: str) -> ZoneInfo:
    if name not in zone_names():
        raise InputError(f'"{name[:64]}" is not a time zone. Give one such as Europe/Paris or UTC.')
    return ZoneInfo(name)
