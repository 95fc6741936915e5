from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from ninja import Field, Query, Router, Schema, Status

from webapp.accounts.access import UserRequest
from webapp.custody import deletion
from webapp.guard import quotas
from webapp.guard.storable import Label
from webapp.incidents import uploads
from webapp.incidents.access import case_for, file_for
from webapp.incidents.api.schemas import FileOut, UploadIn
from webapp.incidents.models import File
from webapp.incidents.views.media import send_original

RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}

router = Router(tags=["Files"])


class Origin(Schema):
    folder: Label = Field("", max_length=1000, description="Its path within an uploaded folder, which names its camera")
    camera: str = ""
    zone: str = Field("", description="The time zone of a start that the name gives, such as Europe/Paris")


class PlacedUploadIn(UploadIn, Origin):
    pass


def _begin(request: UserRequest, case_id: UUID, **about: Any) -> File:
    case = case_for(request.user, case_id)
    return quotas.admit_upload(request.user, lambda: uploads.begin(case, request.user, **about))


def _body(request: UserRequest) -> Iterator[bytes]:
    return iter(lambda: request.read(uploads.BLOCK_BYTES), b"")


@router.put("/cases/{uuid:case_id}/files/{name}", response={201: FileOut}, openapi_extra=RAW_BODY)
def upload_whole_file(request: UserRequest, case_id: UUID, name: Label, origin: Query[Origin]) -> Status[File]:
    """Up to 2 GB in one request, as `curl -T` sends it. Needs a token."""
    size_bytes = int(request.headers.get("Content-Length") or 0)
    file = _begin(request, case_id, name=name, size_bytes=size_bytes, **origin.model_dump())
    uploads.receive(file, 0, _body(request))
    return Status(201, file)


@router.post("/cases/{uuid:case_id}/files", response={201: FileOut})
def begin_upload(request: UserRequest, case_id: UUID, body: PlacedUploadIn) -> Status[File]:
    """Start a chunked upload, or find your unfinished one. Send chunks from `received_bytes` on."""
    return Status(201, _begin(request, case_id, **body.model_dump()))


@router.patch("/files/{uuid:file_id}", response=FileOut, openapi_extra=RAW_BODY)
def send_chunk(request: UserRequest, file_id: UUID, offset: int) -> File:
    """Up to 16 MiB. `offset` must equal the file's `received_bytes`, or the answer is 409."""
    file = file_for(request.user, file_id)
    uploads.receive(file, offset, _body(request))
    return file


@router.get("/files/{uuid:file_id}", response=FileOut)
def get_file(request: UserRequest, file_id: UUID) -> File:
    return file_for(request.user, file_id)


@router.get("/files/{uuid:file_id}/original")
def download_original(request: UserRequest, file_id: UUID) -> HttpResponseBase:
    """The bytes as they were uploaded."""
    return send_original(request, file_for(request.user, file_id))


@router.post("/files/{uuid:file_id}/retry", response=FileOut)
def index_again(request: UserRequest, file_id: UUID) -> File:
    """For a file whose indexing `failed`."""
    file = file_for(request.user, file_id)
    uploads.retry(file)
    return file


@router.delete("/files/{uuid:file_id}", response={204: None})
def remove_file(request: UserRequest, file_id: UUID) -> Status[None]:
    """A file that is `ready` is evidence, and cannot be removed."""
    deletion.remove_file(file_for(request.user, file_id), request.user)
    return Status(204, None)
