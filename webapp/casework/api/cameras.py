from datetime import datetime
from typing import Literal
from uuid import UUID

from django.http import Http404
from ninja import Field, Query, Router, Schema

from tool_runtime.media.track import track_of
from tool_runtime.spans import Span
from webapp.accounts.access import UserRequest
from webapp.casework import clocks, timeline
from webapp.incidents import jobs
from webapp.incidents.access import case_for, file_for

router = Router(tags=["Cameras and clocks"])


class ClockIn(Schema):
    camera: str
    start: datetime | None = Field(description="What the camera's clock showed. With no offset, it is in `zone`")
    zone: str = Field(description="Such as Europe/Paris")
    correction_s: float = Field(0, description="Added to the camera's time: -90 for a clock that is 90 s fast")
    whole_camera: bool = Field(False, description="Give the name, zone and correction to the camera's other files")


class ChoiceOut(Schema):
    start: datetime
    source: str


class ClockOut(Schema):
    camera: str
    zone: str
    started_at: datetime | None = Field(description="By the camera's own clock")
    correction_s: float
    source: str
    doubt: str = Field(description="What must be answered before the file has a start")
    choices: list[ChoiceOut]


class TimelineClipOut(Schema):
    file_id: UUID
    name: str
    camera: str
    zone: str
    start: float = Field(description="The true time of the first frame, in seconds since 1970")
    duration_s: float
    playable: bool
    activity: list[Span] = Field(description="In the file's own seconds, as are the gaps")
    gaps: list[Span]


class StepIn(Schema):
    at: float = Field(ge=0, allow_inf_nan=False)
    way: Literal["back", "on"] = "on"


class FrameOut(Schema):
    at_s: float | None = Field(description="Null where the file has no frame further that way")


@router.get("/files/{uuid:file_id}/clock", response=ClockOut)
def get_clock(request: UserRequest, file_id: UUID) -> object:
    return clocks.recording_of(file_for(request.user, file_id))


@router.post("/files/{uuid:file_id}/clock", response=ClockOut)
def set_clock(request: UserRequest, file_id: UUID, body: ClockIn) -> object:
    return clocks.edit(file_for(request.user, file_id), request.user, **body.model_dump())


@router.get("/cases/{uuid:case_id}/timeline", response=list[TimelineClipOut])
def get_timeline(request: UserRequest, case_id: UUID) -> list[timeline.Clip]:
    """The videos that have a start time, in order of it."""
    return timeline.clips_of(case_for(request.user, case_id))


@router.get("/files/{uuid:file_id}/step", response=FrameOut)
def step(request: UserRequest, file_id: UUID, given: Query[StepIn]) -> dict[str, float | None]:
    """The timestamp of the frame before or after the one at `at`. Recorders seldom keep an even rate."""
    file = file_for(request.user, file_id)
    if not file.is_viewable or file.is_picture:
        raise Http404
    jobs.release_connection()
    track = track_of(file.media)
    place = int(track.places_at([given.at])[0]) + (1 if given.way == "on" else -1)
    return {"at_s": float(track.shown_s[place]) if 0 <= place < len(track.shown_s) else None}
