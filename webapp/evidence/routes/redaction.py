from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from tool_runtime.errors import InputError
from tool_runtime.redaction.plan import Mark, MarkKind
from tool_runtime.results import Box
from webapp.accounts.access import UserRequest
from webapp.casework.subjects import check_place
from webapp.evidence.models import DrawnBox, Redaction
from webapp.evidence.plan import redaction_of
from webapp.evidence.routes.findings import Seconds
from webapp.incidents.access import case_for
from webapp.incidents.changes import changing

MAX_BOXES = 500

router = Router(tags=["Evidence"])


class BoxIn(Schema):
    file_id: UUID
    kind: MarkKind = Field(description="`keep` follows whoever is in it at `start_s`; the others stay put")
    box: Box
    start_s: Seconds
    end_s: Seconds | None = Field(None, description="A `show` box on a video needs it. Otherwise the file's end")


class BoxOut(Schema):
    id: UUID
    file_id: UUID
    mark: Mark


class RedactionIn(Schema):
    subjects: list[UUID] = Field([], max_length=200, description="Left sharp where a confirmed sighting shows them")
    sharp_background: bool = Field(False, description="A motionless person whom the detector misses is then sharp too")
    whole_videos: bool = Field(False, description="Take in every file whole, and not only the findings' clips")


class RedactionOut(RedactionIn):
    boxes: list[BoxOut]

    @staticmethod
    def resolve_boxes(redaction: Redaction) -> list[DrawnBox]:
        return list(DrawnBox.objects.filter(file__case=redaction.case_id))


@router.get("/cases/{uuid:case_id}/redaction", response=RedactionOut)
def get_redaction(request: UserRequest, case_id: UUID) -> Redaction:
    return redaction_of(case_for(request.user, case_id))


@router.post("/cases/{uuid:case_id}/redaction", response=RedactionOut)
def set_redaction(request: UserRequest, case_id: UUID, body: RedactionIn) -> Redaction:
    """For the case's next previews and redacted exports."""
    case = case_for(request.user, case_id)
    if case.subjects.filter(pk__in=body.subjects).count() != len(set(body.subjects)):
        raise InputError("one of the subjects is not in this case")
    redaction = Redaction(case=case, **body.model_dump(mode="json"))
    with changing(case.pk):
        redaction.save()
    return redaction


@router.post("/cases/{uuid:case_id}/redaction/boxes", response={201: BoxOut})
def draw_box(request: UserRequest, case_id: UUID, body: BoxIn) -> Status[DrawnBox]:
    case = case_for(request.user, case_id)
    file = get_object_or_404(case.files, pk=body.file_id)
    end_s = body.start_s if body.kind == "keep" else body.end_s
    if end_s is None:
        end_s = file.probe["duration_s"] if file.probe else 0.0
        if body.kind == "show" and end_s:
            raise InputError("say until when this area is shown, since anyone who enters it is seen")
    box = check_place(file, (body.start_s, body.start_s, end_s), body.box)
    mark = Mark(kind=body.kind, box=box, start_s=body.start_s, end_s=end_s)
    with changing(case.pk):
        if DrawnBox.objects.filter(file__case=case).count() >= MAX_BOXES:
            raise InputError(f"the case already has {MAX_BOXES} boxes, which is the limit")
        return Status(201, DrawnBox.objects.create(file=file, mark=mark.model_dump()))


@router.delete("/cases/{uuid:case_id}/redaction/boxes/{uuid:box_id}", response={204: None})
def remove_box(request: UserRequest, case_id: UUID, box_id: UUID) -> Status[None]:
    drawn = get_object_or_404(DrawnBox, pk=box_id, file__case=case_for(request.user, case_id))
    with changing(case_id):
        drawn.delete()
    return Status(204, None)
