from datetime import datetime
from typing import Literal
from uuid import UUID

from django.core.exceptions import PermissionDenied
from ninja import Field, Query, Router, Schema, Status

from tool_runtime.errors import InputError
from tool_runtime.results import Box
from tool_runtime.search.rank import Strength
from webapp.accounts.access import UserRequest
from webapp.casework import indexing, results, searches
from webapp.casework.access import subject_for
from webapp.casework.api.subjects import SightingOut
from webapp.casework.clocks import clock_of, recording_of
from webapp.casework.models import Kind, Search, Sighting
from webapp.incidents.access import case_for, file_for
from webapp.incidents.models import File

router = Router(tags=["Search"])


class LikeIn(Schema):
    file: UUID
    at_s: float
    box: Box
    kind: Literal["person", "vehicle"] | None = Field(None, description="By default, whichever is in the box")


class SearchIn(Schema):
    words: str | None = None
    plate: str | None = Field(None, description="Whole or partial; ? stands for one character, * for any")
    like: LikeIn | None = None
    case: UUID | None = Field(None, description="By default, every case that you may open")
    subject: UUID | None = Field(None, description="Pin results to this subject, and not to a new one")


class Showing(Schema):
    order: results.Order = "likeness"
    most: int = Field(results.USUAL_RESULTS, ge=1, le=results.MOST_RESULTS)
    wait_s: float = Field(10, ge=0, le=30, description="How long to wait for a worker to read the words or the box")


class PinIn(Schema):
    """A result, as the search gave it."""

    file_id: UUID
    at_s: float
    box: Box | None = None
    subject: UUID | None = None


class ResultOut(Schema):
    case_id: UUID
    file_id: UUID
    file: str
    camera: str
    time: datetime | None = Field(description="The true time of `start_s`, where the file has a clock")
    start_s: float
    end_s: float
    at_s: float
    box: Box | None
    label: str
    score: float
    strength: Strength
    reason: str
    sighting_id: UUID | None


class UnsearchedOut(Schema):
    file_id: UUID
    name: str
    seconds: float
    why: results.Why
    cause: str


class CoverageOut(Schema):
    searched_s: float
    searched_files: int
    unsearched: list[UnsearchedOut]
    unseen_s: float = Field(description="Gaps, damage and darkness within the files that were searched")
    passed_over: int = Field(description="Subjects too small to compare, or plates that could not be read")
    hurried_files: int = Field(description="Files so busy that some subjects were left out")
    paused: bool = Field(description="Indexing waits for ingest or for a question")


class SearchOut(Schema):
    id: UUID
    state: Literal["waiting", "failed", "done"]
    kind: str
    error: str | None
    remark: str = ""
    results: list[ResultOut] | None = Field(None, description="Candidates: the strong and the possible")
    nearest: list[ResultOut] | None = Field(None, description="A few weak ones")
    more: bool = Field(False, description="There are more results than `most`")
    coverage: CoverageOut | None = None


def _result(result: results.Result) -> dict[str, object]:
    file, clock = result.file, clock_of(result.file)
    return vars(result.hit) | {
        "case_id": file.case_id,
        "file_id": file.pk,
        "file": file.name,
        "camera": recording_of(file).camera,
        "time": clock and clock.at(result.hit.start_s),
        "sighting_id": result.sighting and result.sighting.pk,
    }


def _shown(search: Search, showing: Showing) -> dict[str, object]:
    found = searches.outcome(search, showing.order, showing.most, showing.wait_s)
    about: dict[str, object] = {"id": search.pk, "kind": search.kind, "error": search.error or None}
    if not (found and search.query):
        return about | {"state": "failed" if search.error else "waiting"}
    lists = {"results": [*map(_result, found.results)], "nearest": [*map(_result, found.nearest)]}
    return (
        about
        | lists
        | {"state": "done", "remark": search.query["remark"], "more": found.more, "coverage": found.coverage}
    )


@router.post("/searches", response={201: SearchOut})
def search(request: UserRequest, body: SearchIn, showing: Query[Showing]) -> Status[dict[str, object]]:
    """By one of `words`, `plate` and `like`. No result means nothing while `coverage.unsearched` has any files."""
    user = request.user
    if not user.works_on_cases:
        raise PermissionDenied("Only analysts and admins can search.")
    if [body.words, body.plate, body.like].count(None) != 2:
        raise InputError("give one of words, plate and like")
    case = case_for(user, body.case) if body.case else None
    subject = subject_for(user, body.subject) if body.subject else None
    if like := body.like:
        made = searches.by_box(user, case, file_for(user, like.file), like.at_s, like.box, like.kind or "")
    else:
        made = searches.by_text(
            user, case, Kind.WORDS if body.plate is None else Kind.PLATE, body.words or body.plate or ""
        )
    if subject:
        searches.pin_to(made, subject)
    return Status(201, _shown(made, showing))


@router.get("/searches/{uuid:search_id}", response=SearchOut)
def search_again(request: UserRequest, search_id: UUID, showing: Query[Showing]) -> dict[str, object]:
    """With all that has been indexed since. A search is kept for a week."""
    return _shown(searches.search_for(request.user, search_id), showing)


@router.post("/searches/{uuid:search_id}/pins", response={201: SightingOut})
def pin_result(request: UserRequest, search_id: UUID, body: PinIn) -> Status[Sighting]:
    """As a candidate, in the case that holds its file."""
    made, file = searches.search_for(request.user, search_id), file_for(request.user, body.file_id)
    subject = subject_for(request.user, body.subject) if body.subject else None
    return Status(201, searches.pin(made, file, body.at_s, body.box, subject))


@router.post("/searches/{uuid:search_id}/indexing", response={204: None})
def index_for_search(request: UserRequest, search_id: UUID) -> Status[None]:
    """Index all that this search has had to leave out."""
    searches.index_the_rest(searches.search_for(request.user, search_id))
    return Status(204, None)


@router.delete("/searches/{uuid:search_id}/indexing", response={204: None})
def stop_indexing(request: UserRequest, search_id: UUID) -> Status[None]:
    made = searches.search_for(request.user, search_id)
    indexing.stop(results.files_searched(made), made.kind)
    return Status(204, None)


@router.post("/cases/{uuid:case_id}/indexing", response={204: None})
def index_case(request: UserRequest, case_id: UUID) -> Status[None]:
    """Index the case's people, vehicles and plates ahead of any search."""
    files = case_for(request.user, case_id).files.filter(state=File.State.READY)
    indexing.want(files.values_list("pk", flat=True), indexing.COSTLY)
    return Status(204, None)
