"""A case's videos on real time."""

from dataclasses import dataclass
from itertools import pairwise
from uuid import UUID

from tool_runtime.spans import Span, merge
from webapp.casework.clocks import clock_of
from webapp.incidents.models import Case, File

ONE_ACTIVITY_S = 3.0
"""Movement that pauses for no longer than this is one activity."""


@dataclass(frozen=True)
class Clip:
    file_id: UUID
    name: str
    camera: str
    zone: str
    start: float
    duration_s: float
    playable: bool
    activity: list[Span]
    gaps: list[Span]


def clips_of(case: Case) -> list[Clip]:
    clips = []
    for file in case.files.defer(None).select_related("recording").iterator(20):
        if file.probe and file.is_viewable and not file.is_picture and (clock := clock_of(file)):
            points = file.first_look["activity"] if file.first_look else []
            moving = [(before[0], at_s) for before, (at_s, change) in pairwise(points) if change > 0]
            clips.append(
                Clip(
                    file_id=file.pk,
                    name=file.name,
                    camera=clock.camera,
                    zone=clock.zone.key,
                    start=clock.start.timestamp(),
                    duration_s=file.probe["duration_s"],
                    playable=file.proxy == File.Proxy.READY,
                    activity=merge(moving, ONE_ACTIVITY_S),
                    gaps=file.probe["gaps"],
                )
            )
    return sorted(clips, key=lambda clip: clip.start)
