"""Each file's camera and clock: found on arrival, typed by analysts, and handed to the agent."""

import math
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from analysis.clocks.clock import Clock, Clocks, instants, zone_named
from analysis.clocks.stamps import YEARS, camera_in, starts_in
from analysis.clocks.start import start_of
from tool_runtime.errors import InputError
from webapp.accounts.models import User
from webapp.casework.models import MAX_NAME_CHARS, Recording
from webapp.custody.log import record
from webapp.incidents.changes import changing
from webapp.incidents.models import File

MAX_CORRECTION_S = 40 * 366 * 86400
"""A recorder that has lost its battery starts again from a year long past."""


def recording_of(file: File) -> Recording:
    """Not yet saved for a file that has none. Use `select_related("recording")` for many files."""
    try:
        return file.recording
    except Recording.DoesNotExist:
        return Recording(file_id=file.pk, camera=camera_in(file.name)[:MAX_NAME_CHARS])


def clock_of(file: File) -> Clock | None:
    """None while the file's start is unknown or in doubt."""
    return recording_of(file).clock


def place_in_time(file: File, seconds: float) -> tuple[bool, float, str, float]:
    """For sorting. Files without a clock come last."""
    clock = clock_of(file)
    return not clock, clock.at(seconds).timestamp() if clock else 0, file.name, seconds


def for_agent(files: Iterable[File]) -> Clocks:
    names = {file.pk: file.name for file in files}
    recordings = {names[each.file_id]: each for each in Recording.objects.filter(file__in=list(names))}
    return Clocks(
        known={name: clock for name, each in recordings.items() if (clock := each.clock)},
        cameras={name: each.camera for name, each in recordings.items()},
    )


def set_clock(file: File, camera: str, started_at: datetime, zone: str | ZoneInfo) -> None:
    """For footage that the server recorded itself. `started_at` has a zone."""
    fields = {"camera": camera[:MAX_NAME_CHARS], "zone": zone_named(str(zone)).key, "started_at": started_at}
    fields |= {"correction_s": 0, "source": Recording.Source.LIVE, "doubt": "", "choices": []}
    with changing(file.case_id):
        file.recording = Recording.objects.update_or_create(file=file, defaults=fields)[0]


def announce(file: File, name: str, folder: str = "", camera: str = "", zone: str = "") -> None:
    """For a new upload, under the `name` that it came with. It takes the zone and correction of its camera."""
    folder = "/".join(filter(None, map(_printable, folder.replace("\\", "/").split("/"))))
    camera = plain_name(camera, "camera") if camera else camera_in(f"{folder}/{name}")[:MAX_NAME_CHARS]
    recording = Recording(file=file, folder=folder, camera=camera, zone=zone and zone_named(zone).key)
    siblings = _of_camera(file, camera).filter(zone_is_assumed=False).exclude(source=Recording.Source.LIVE)
    if sibling := siblings.exclude(zone="").order_by("file__created_at").last():
        recording.zone, recording.correction_s = sibling.zone, sibling.correction_s
    recording.save()


def find_start(file: File, created: datetime | None) -> None:
    """Inside the transaction that opens a video. What an analyst has set meanwhile stays."""
    recording = Recording.objects.filter(file=file).first() or recording_of(file)
    if recording.started_at or not file.probe:
        return
    zone = ZoneInfo(recording.zone) if recording.zone else None
    start = start_of(f"{recording.folder}/{file.name}", created, file.probe["duration_s"], zone)
    recording.doubt = start.doubt
    recording.choices = [vars(each) | {"start": each.start.isoformat()} for each in start.choices]
    if start.choices and not start.doubt:
        recording.started_at, recording.source = start.choices[0].start, start.choices[0].source
        recording.zone, recording.zone_is_assumed = recording.zone or "UTC", not recording.zone
    recording.save()


def edit(
    file: File, user: User, camera: str, start: datetime | None, zone: str, correction_s: float, whole_camera: bool
) -> Recording:
    """`start` is what the camera's clock showed. `whole_camera` gives its other files the name, zone and correction."""
    camera, place = plain_name(camera, "camera"), zone_named(zone)
    if not math.isfinite(correction_s) or abs(correction_s) > MAX_CORRECTION_S:
        raise InputError("the correction must be a number of seconds, and no more than 40 years")
    started_at = _instant(start, place) if start else None
    with changing(file.case_id):
        recording = Recording.objects.filter(file=file).first() or recording_of(file)
        others = list(_of_camera(file, recording.camera).exclude(file=file)) if whole_camera else []
        chosen = next((each for each in recording.choices if datetime.fromisoformat(each["start"]) == start), None)
        for other in others:
            _follow(other, place, chosen if recording.doubt and recording.doubt == other.doubt else None)
        if started_at != recording.started_at:
            source = chosen["source"] if chosen else Recording.Source.TYPED
            recording.started_at, recording.source = started_at, source if started_at else ""
        recording.doubt = "" if started_at else recording.doubt
        for each in (recording, *others):
            each.camera, each.zone, each.zone_is_assumed = camera, place.key, False
            # What was recorded live goes by the server's clock, and the rest by the camera's.
            if (each.source == Recording.Source.LIVE) == (recording.source == Recording.Source.LIVE):
                each.correction_s = correction_s
            each.save()
        changed = {"camera": camera, "started_at": started_at, "zone": place.key, "correction_s": correction_s}
        record(user, "clock", file.case_id, file=file.name, also=[each.file.name for each in others], **changed)
    return recording


def plain_name(text: str, what: str) -> str:
    name = _printable(text)
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise InputError(f"a {what} needs a name of 1 to {MAX_NAME_CHARS} characters")
    return name


def _printable(text: str) -> str:
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text).split())


def _of_camera(file: File, camera: str) -> QuerySet[Recording]:
    return Recording.objects.filter(file__case=file.case_id, camera=camera)


def _instant(start: datetime, zone: ZoneInfo) -> datetime:
    if not 1970 <= start.year < YEARS.stop:
        raise InputError(f"the start must lie between 1970 and {YEARS.stop - 1}")
    moments = [start.astimezone(UTC)] if start.tzinfo else instants(start, zone)
    if not moments:
        raise InputError(f"{start:%H:%M} never came on that day in {zone.key}, as the clocks went forward")
    if len(moments) > 1:
        either = " or ".join(moment.astimezone(zone).isoformat(" ") for moment in moments)
        raise InputError(f"{start:%H:%M} came twice on that day in {zone.key}. Write {either}")
    return moments[0]


def _follow(recording: Recording, zone: ZoneInfo, answer: dict[str, str] | None) -> None:
    """Move a file to its camera's new zone, and settle its doubt as the analyst settled the same doubt in another.

    A time that was read off a wall clock keeps its digits in the new zone. Any other keeps its instant.
    """
    alike = [c for c in recording.choices if answer and all(c.get(k) == answer.get(k) for k in ("source", "order"))]
    if len(alike) == 1:
        start, source = datetime.fromisoformat(alike[0]["start"]), alike[0]["source"]
    elif recording.started_at and recording.zone != zone.key:
        start, source = recording.started_at.astimezone(ZoneInfo(recording.zone)), recording.source
    else:
        return
    in_name = starts_in(f"{recording.folder}/{recording.file.name}")
    is_wall = source == Recording.Source.TYPED or (
        source == Recording.Source.NAME and any(not s.tzinfo for s in in_name)
    )
    moments = instants(start.replace(tzinfo=None), zone) if is_wall or not start.tzinfo else [start]
    if len(moments) == 1:
        recording.started_at, recording.source, recording.doubt = moments[0], source, ""
    else:
        recording.choices = [{"start": moment.astimezone(zone).isoformat(), "source": source} for moment in moments]
        recording.started_at, recording.source = None, ""
        recording.doubt = "The clocks changed at about this time. When does it start?"
