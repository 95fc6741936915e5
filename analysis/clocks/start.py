"""When a file began, from what its name and metadata say. Whatever is in doubt becomes a question."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from analysis.clocks.clock import instants
from analysis.clocks.stamps import epoch_in, starts_in

AGREE_S = 5.0
Source = Literal["name", "metadata"]


@dataclass(frozen=True)
class Choice:
    start: datetime
    """Naive where the zone is not known."""
    source: Source
    order: str = ""
    """Of the date's fields in the name. One camera writes all its dates alike."""


@dataclass(frozen=True)
class Start:
    """With a doubt, the choices are for an analyst. Without, there is at most one."""

    choices: tuple[Choice, ...] = ()
    doubt: str = ""


def start_of(path: str, created: datetime | None, duration_s: float, zone: ZoneInfo | None) -> Start:
    """`created` is the metadata's time, which recorders write for the start, the end or the export."""
    written = starts_in(path)
    named = [Choice(moment, "name", order) for wall, order in written.items() for moment in _placed(wall, zone)]
    stored = [Choice(moment, "metadata") for moment in _placed(created, zone)] if created else []
    if not written and (epoch := epoch_in(path)):
        named = [Choice(epoch, "name")]
        if not (created and _agrees(epoch, created, duration_s)):
            return Start((*named, *stored), "Is the number in its name the time at which it starts?")

    agreed = [choice for choice in named if created and _agrees(choice.start, created, duration_s)]
    choices = tuple(agreed or [*named, *stored])
    if named and stored and not agreed:
        return Start(choices, "Its name and its metadata give different times. Which is the start?")
    if len({choice.start.date() for choice in choices}) > 1 and len(written) > 1:
        return Start(choices, "The date in its name can be read in more than one way. Which is it?")
    if len(choices) > 1:
        return Start(choices, "The clocks went back that night, so this time came twice. Which is it?")
    if choices and choices[0].start.tzinfo is None:
        skipped = "The clocks went forward that night, so this time never came. When does it start?"
        return Start(choices, skipped if zone else "In which time zone is this?")
    return Start(choices)


def _placed(moment: datetime, zone: ZoneInfo | None) -> list[datetime]:
    if moment.tzinfo or not zone:
        return [moment]
    return [_fixed(instant.astimezone(zone)) for instant in instants(moment, zone)] or [moment]


def _fixed(moment: datetime) -> datetime:
    """With its offset in place of its zone, so that it compares and adds in real time."""
    return datetime.fromisoformat(moment.isoformat())


def _agrees(start: datetime, created: datetime, duration_s: float) -> bool:
    """Many recorders write their local time and call it UTC, so the same digits agree too."""
    apart: list[timedelta] = [created.replace(tzinfo=None) - start.replace(tzinfo=None)]
    if start.tzinfo and created.tzinfo:
        apart.append(created.astimezone(UTC) - start)
    return any(abs(gap.total_seconds() - lag_s) <= AGREE_S for gap in apart for lag_s in (0, duration_s))
