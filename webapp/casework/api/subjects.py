from datetime import datetime
from uuid import UUID

from ninja import Field, Router, Schema, Status

from tool_runtime.results import Box
from webapp.accounts.access import UserRequest
from webapp.casework import subjects
from webapp.casework.access import sighting_for, subject_for
from webapp.casework.clocks import clock_of, recording_of
from webapp.casework.models import Sighting, Subject
from webapp.incidents.access import case_for, file_for
from webapp.incidents.api.schemas import FileOut
from webapp.incidents.models import File

router = Router(tags=["Subjects"])


class SubjectIn(Schema):
    name: str


class SightingIn(Schema):
    file: UUID
    at_s: float
    start_s: float | None = None
    end_s: float | None = None
    box: Box | None = None


class StateIn(Schema):
    state: Sighting.State


class SightingOut(Schema):
    id: UUID
    subject_id: UUID
    file_id: UUID
    camera: str
    time: datetime | None = Field(description="The true time of `start_s`, where the file has a clock")
    start_s: float
    end_s: float
    at_s: float
    box: Box | None
    basis: Sighting.Basis
    score: float | None
    state: Sighting.State
    decided_by: str | None = Field(None, alias="decided_by.username")
    decided_at: datetime | None

    @staticmethod
    def resolve_camera(sighting: Sighting) -> str:
        return recording_of(sighting.file).camera

    @staticmethod
    def resolve_time(sighting: Sighting) -> datetime | None:
        clock = clock_of(sighting.file)
        return clock.at(sighting.start_s) if clock else None


class SubjectSummary(Schema):
    id: UUID
    name: str


class SubjectOut(SubjectSummary):
    sightings: list[SightingOut]
    route: list[UUID] = Field(description="The confirmed sightings that have a clock, one for each visit, in real time")


@router.get("/cases/{uuid:case_id}/subjects", response=list[SubjectOut])
def list_subjects(request: UserRequest, case_id: UUID) -> list[dict[str, object]]:
    return [
        {"id": subject.pk, "name": subject.name, "sightings": own, "route": [stop.sighting.pk for stop in route]}
        for subject, own, route in subjects.followed_in(case_for(request.user, case_id))
    ]


@router.post("/cases/{uuid:case_id}/subjects", response={201: SubjectSummary})
def add_subject(request: UserRequest, case_id: UUID, body: SubjectIn) -> Status[Subject]:
    return Status(201, subjects.add(case_for(request.user, case_id), body.name))


@router.patch("/subjects/{uuid:subject_id}", response=SubjectSummary)
def rename_subject(request: UserRequest, subject_id: UUID, body: SubjectIn) -> Subject:
    subject = subject_for(request.user, subject_id)
    subjects.rename(subject, request.user, body.name)
    return subject


@router.delete("/subjects/{uuid:subject_id}", response={204: None})
def remove_subject(request: UserRequest, subject_id: UUID) -> Status[None]:
    """With its sightings. Refused under a legal hold."""
    subjects.remove(subject_for(request.user, subject_id), request.user)
    return Status(204, None)


@router.post("/subjects/{uuid:subject_id}/sightings", response={201: SightingOut})
def add_sighting(request: UserRequest, subject_id: UUID, body: SightingIn) -> Status[Sighting]:
    """One that you found yourself. It too is a candidate until it is confirmed."""
    sighting = Sighting(subject=subject_for(request.user, subject_id), file=file_for(request.user, body.file))
    sighting.start_s, sighting.end_s = (body.at_s if edge is None else edge for edge in (body.start_s, body.end_s))
    sighting.at_s, sighting.box, sighting.basis, sighting.pinned_by = body.at_s, body.box, "drawn", request.user
    return Status(201, subjects.pin(sighting))


@router.post("/sightings/{uuid:sighting_id}/picture", response={201: FileOut})
def add_picture(request: UserRequest, sighting_id: UUID) -> Status[File]:
    """Add its box to the case as a picture named for the subject, so that questions can be about them."""
    return Status(201, subjects.add_picture(sighting_for(request.user, sighting_id), request.user))


@router.patch("/sightings/{uuid:sighting_id}", response=SightingOut)
def decide_sighting(request: UserRequest, sighting_id: UUID, body: StateIn) -> Sighting:
    sighting = sighting_for(request.user, sighting_id)
    subjects.decide(sighting, request.user, body.state)
    return sighting
