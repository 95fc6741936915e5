"""How a source is doing. It is worked out when asked, so that a dead watcher cannot leave it looking well."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.utils import timezone

from tool_runtime.live.reports import Status
from webapp.watching.models import Source

SILENT_AFTER = timedelta(seconds=15)
STARTS_WITHIN = timedelta(seconds=60)
FAULTS = {
    "dead": "no signal",
    "frozen": "frozen picture",
    "blind": "no usable picture",
    "broken": "not working",
    "overloaded": "overloaded",
    "unwatched": "not watched",
    "unreadable": "file not judged",
}
TONES = {"watching": "clear", "starting": "waiting", "strained": "inconclusive", "faulty": "failed"}
NO_WATCHER = "the watcher is not running"


@dataclass(frozen=True)
class Condition:
    state: Literal["watching", "starting", "strained", "faulty", "paused", "off_hours"]
    label: str
    detail: str = ""

    @property
    def tone(self) -> str:
        return TONES.get(self.state, "not_examined")

    @property
    def is_trouble(self) -> bool:
        return self.state in ("strained", "faulty")


def is_unwatched(source: Source, patience: timedelta = SILENT_AFTER) -> bool:
    if source.reported_at is None:
        return timezone.now() - source.changed_at > STARTS_WITHIN
    return timezone.now() - source.reported_at > patience


def condition_of(source: Source) -> Condition:
    status = Status(**source.status)
    if not source.is_enabled:
        return Condition("paused", "paused", "nothing is judged or recorded")
    if is_unwatched(source):
        return Condition("faulty", FAULTS["unwatched"], NO_WATCHER)
    if status.faults:
        return Condition(
            "faulty", ", ".join(FAULTS[fault] for fault in status.faults), "; ".join(status.faults.values())
        )
    if not status.is_ready:
        return Condition("starting", "starting", "nothing has been judged yet")
    if status.strain:
        return Condition("strained", "falling behind", status.strain)
    if source.hours and not source.hours.include(timezone.now()):
        return Condition("off_hours", "outside its hours", "nothing is judged now")
    return Condition("watching", "watching")


def exclusions_of(source: Source) -> list[str]:
    """All that raises no alert, though the source is well."""
    areas, found = source.areas, []
    if left_out := source.reading.get("leaves_out"):
        found.append(f"The question leaves out {', '.join(left_out)}.")
    if source.hours:
        found.append(f"Judged only {source.hours}.")
    if share := areas.unwatched_share:
        by = " and ".join(name for name, boxes in (("zones", areas.zones), ("masks", areas.masks)) if boxes)
        found.append(f"Its {by} leave out {max(share, 0.01):.0%} of the picture.")
    if missed_s := Status(**source.status).missed_s:
        found.append(f"{missed_s:,.0f} s of footage went unjudged since this watch began.")
    return found
