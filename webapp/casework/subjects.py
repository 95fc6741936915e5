"""Subjects, their sightings, and the route that the confirmed ones form."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.db.models import Prefetch
from django.utils import timezone
from PIL import Image

from tool_runtime.errors import InputError
from tool_runtime.home import home
from tool_runtime.media.frames import frames_at
from tool_runtime.media.pictures import part_of, within_picture
from tool_runtime.results import Box
from webapp.accounts.models import User
from webapp.casework.clocks import clock_of, place_in_time, plain_name
from webapp.casework.models import Sighting, Subject
from webapp.custody.deletion import refuse_if_held
from webapp.custody.log import record
from webapp.incidents import uploads
from webapp.incidents.changes import changing
from webapp.incidents.models import Case, File

MAX_SUBJECTS_PER_CASE = 200
MAX_SIGHTINGS_PER_CASE = 2000


@dataclass(frozen=True)
class Stop:
    sighting: Sighting
    camera: str
    since_s: float | None
    """From the end of all stops before it. Below zero, the subject is in two views at once."""


def sightings_of(case: Case, among: Iterable[Subject] | None = None) -> list[Sighting]:
    """In every state, subject by subject, in order of real time. Those in files without a clock come last."""
    found = Sighting.objects.filter(subject__in=case.subjects.all() if among is None else among)
    files = Prefetch("file", File.objects.select_related("recording"))
    shared = found.prefetch_related("subject", files, "decided_by")
    return sorted(shared, key=lambda each: (each.subject.created_at, _place_in_time(each)))


def followed_in(case: Case, among: Iterable[Subject] | None = None) -> list[tuple[Subject, list[Sighting], list[Stop]]]:
    """Each subject, with its sightings and its route."""
    each = {subject: list[Sighting]() for subject in (case.subjects.all() if among is None else among)}
    for sighting in sightings_of(case, list(each)):
        each[sighting.subject].append(sighting)
    return [(subject, own, route_of(own)) for subject, own in each.items()]


def route_of(sightings: Iterable[Sighting]) -> list[Stop]:
    """Of one subject's sightings. It holds those that are confirmed and have a clock, one for each visit."""
    stops: list[Stop] = []
    left = None
    for sighting in sorted(sightings, key=_place_in_time):
        if sighting.state == Sighting.State.CONFIRMED and (clock := clock_of(sighting.file)):
            start, end = (clock.at(seconds).timestamp() for seconds in (sighting.start_s, sighting.end_s))
            if left is None or start > left or stops[-1].camera != clock.camera:
                stops.append(Stop(sighting, clock.camera, None if left is None else start - left))
            left = end if left is None else max(left, end)
    return stops


def _place_in_time(sighting: Sighting) -> tuple[bool, float, str, float]:
    return place_in_time(sighting.file, sighting.start_s)


def check_place(file: File, times_s: tuple[float, float, float], box: Box | None) -> Box | None:
    """Of a start, a key frame and an end. Gives the part of the box that lies in the picture."""
    if file.state != File.State.READY or not file.probe:
        raise InputError(f"{file.name} has not been indexed yet")
    if not 0 <= times_s[0] <= times_s[1] <= times_s[2] <= file.probe["duration_s"] + 0.001:
        raise InputError(f"the times must be in order, and within the {file.probe['duration_s']} s of {file.name}")
    return box and within_picture(box, (file.probe["width"], file.probe["height"]))


def pin(sighting: Sighting) -> Sighting:
    """Save a new sighting, unless its subject already has this one."""
    subject, file = sighting.subject, sighting.file
    if file.case_id != subject.case_id:
        raise InputError("a sighting can be pinned only in the case that holds its file")
    box = check_place(file, (sighting.start_s, sighting.at_s, sighting.end_s), sighting.box)
    sighting.box = box and list(box)
    with changing(subject.case_id):
        for same in subject.sightings.filter(file=file, at_s=sighting.at_s):
            if same.box == sighting.box:
                return same
        if Sighting.objects.filter(subject__case=subject.case_id).count() >= MAX_SIGHTINGS_PER_CASE:
            raise InputError(f"the case already holds {MAX_SIGHTINGS_PER_CASE:,} sightings, which is the limit")
        sighting.save()
        _log(sighting.pinned_by, "pin", sighting)
    return sighting


def decide(sighting: Sighting, user: User, state: Sighting.State) -> None:
    undone = state == Sighting.State.CANDIDATE
    with changing(sighting.subject.case_id):
        sighting.state = state
        sighting.decided_by, sighting.decided_at = (None, None) if undone else (user, timezone.now())
        sighting.save(update_fields=["state", "decided_by", "decided_at"])
        _log(user, "sighting", sighting)


def add(case: Case, name: str) -> Subject:
    with changing(case.pk):
        if case.subjects.count() >= MAX_SUBJECTS_PER_CASE:
            raise InputError(f"the case already follows {MAX_SUBJECTS_PER_CASE} subjects, which is the limit")
        return case.subjects.create(name=plain_name(name, "subject"))


def add_picture(sighting: Sighting, user: User) -> File:
    """Put the sighting's pixels into the case as a picture, which is how the agent is shown whom to look for."""
    if not sighting.box:
        raise InputError("this sighting has no box")
    file, stem = sighting.file, re.sub(r"[/\\]", " ", sighting.subject.name)
    frame = next(frames_at(file.media, [sighting.at_s]), None)
    if frame is None:
        raise InputError(f"the frame at {sighting.at_s:.2f} s is damaged")
    with NamedTemporaryFile(dir=home(), suffix=".png") as scratch:
        Image.fromarray(part_of(frame, sighting.box)).save(scratch.name)
        picture = uploads.add_file(file.case, user, Path(scratch.name), f"{stem}.png")
    record(user, "cut picture", file.case_id, file=picture.name, source=file.name, at_s=sighting.at_s, box=sighting.box)
    return picture


def rename(subject: Subject, user: User, name: str) -> None:
    with changing(subject.case_id):
        before, subject.name = subject.name, plain_name(name, "subject")
        subject.save(update_fields=["name"])
        record(user, "subject", subject.case_id, subject=subject.name, was=before)


def remove(subject: Subject, user: User) -> None:
    with changing(subject.case_id):
        refuse_if_held(subject.case_id)
        subject.delete()
        record(user, "subject", subject.case_id, subject=subject.name, removed=True)


def _log(user: User, action: str, sighting: Sighting) -> None:
    where = {"file": sighting.file.name, "at_s": sighting.at_s, "box": sighting.box}
    record(user, action, sighting.subject.case_id, subject=sighting.subject.name, state=sighting.state, **where)
