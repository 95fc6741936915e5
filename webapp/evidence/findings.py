"""A case's findings from every source, each with what analysts have made of it."""

import uuid
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from django.http import Http404
from pydantic import BaseModel, Field

from tool_runtime.results import Box, Finding, Hazard
from tool_runtime.spans import Span
from webapp.casework.clocks import clock_of, recording_of
from webapp.casework.models import Sighting
from webapp.casework.subjects import sightings_of
from webapp.evidence.models import Review
from webapp.incidents.models import Case, File, Run, Step

Standing = Literal["confirmed", "unreviewed", "candidate", "dismissed"]
Source = Literal["agent", "tool", "analyst", "sighting"]

MATCHING_TOOLS = ("match_person", "match_gait", "match_vehicle")
OF_SIGHTINGS: dict[str, Standing] = {"candidate": "candidate", "confirmed": "confirmed", "rejected": "dismissed"}


class CaseFinding(BaseModel):
    id: uuid.UUID
    source: Source = Field(description="`tool` was run by hand, and a `sighting` of a subject was pinned")
    standing: Standing = Field(description="A match is a `candidate` until someone confirms it")
    label: str
    hazard: Hazard | None
    file: str
    file_id: uuid.UUID
    camera: str
    start_s: float
    end_s: float
    start_time: datetime | None = Field(description="Where the file has a clock")
    end_time: datetime | None
    retimed_from: Span | None = None
    at_s: float = Field(description="The key frame")
    boxes: list[Box]
    score: float | None
    count: int | None
    text: str | None
    reason: str | None
    note: str = ""
    added_by: str | None = None
    decided_by: str | None = None
    decided_at: datetime | None = None
    run_id: uuid.UUID | None = None
    question: str | None = None


def id_of(run: Run, place: int) -> uuid.UUID:
    return uuid.uuid5(run.pk, str(place))


def findings_of(case: Case) -> list[CaseFinding]:
    """In order of real time. Those in files without a clock come last."""
    files, reviews = _files_of(case.pk), _reviews(case.reviews.all())
    found = list(_of_runs(list(_ended_runs(case)), files, reviews))
    found += [_own(review, files) for review in reviews.values() if review.own]
    found += map(_sighted, sightings_of(case))
    return sorted(
        found,
        key=lambda f: (not f.start_time, f.start_time.timestamp() if f.start_time else 0, f.file, f.start_s, f.id),
    )


def findings_of_run(run: Run) -> list[CaseFinding]:
    """In the order of `Run.reported_findings`."""
    if run.is_open:
        return []
    reviews = _reviews(Review.objects.filter(case=run.case_id, own__isnull=True))
    return list(_of_runs([run], _files_of(run.case_id), reviews))


def finding_in(case: Case, finding_id: uuid.UUID) -> CaseFinding:
    reviews = _reviews(case.reviews.filter(pk=finding_id))
    if finding_id in reviews and reviews[finding_id].own:
        return _own(reviews[finding_id], _files_of(case.pk))
    if sighting := Sighting.objects.filter(subject__case=case, pk=finding_id).first():
        return _sighted(sighting)
    for run in _ended_runs(case):
        if finding_id in (id_of(run, place) for place in range(len(run.reported_findings()))):
            return next(each for each in _of_runs([run], _files_of(case.pk), reviews) if each.id == finding_id)
    raise Http404


def _files_of(case_id: uuid.UUID) -> dict[str, File]:
    files = File.objects.filter(case=case_id).select_related("recording").defer("hints", "unseen", "probe")
    return {file.name: file for file in files}


def _reviews(reviews: QuerySet[Review]) -> dict[uuid.UUID, Review]:
    """Thousands may name the same few people, who are then read once."""
    return {review.pk: review for review in reviews.prefetch_related("added_by", "decided_by")}


def _ended_runs(case: Case) -> QuerySet[Run]:
    return case.runs.exclude(state__in=Run.OPEN_STATES).only("case", "question", "call", "state", "findings")


def _of_runs(runs: list[Run], files: Mapping[str, File], reviews: Mapping[uuid.UUID, Review]) -> Iterator[CaseFinding]:
    results = Step.objects.filter(run__in=runs, tool__in=MATCHING_TOOLS).values_list("run", "result__findings")
    matches = {(run_id, match["media"], match["label"]) for run_id, findings in results for match in findings}
    for run in runs:
        for place, reported in enumerate(run.reported_findings()):
            found, key = Finding.model_validate(reported), id_of(run, place)
            entry = _entry(key, "tool" if run.by_hand else "agent", found, files[found.media], reviews.get(key))
            entry.run_id, entry.question = run.pk, run.question
            if (run.pk, found.media, found.label) in matches and entry.standing == "unreviewed":
                entry.standing = "candidate"
            yield entry


def _own(review: Review, files: Mapping[str, File]) -> CaseFinding:
    found = Finding.model_validate(review.own)
    entry = _entry(review.pk, "analyst", found, files[found.media], review)
    entry.score, entry.added_by = None, str(review.added_by)
    return entry


def _sighted(sighting: Sighting) -> CaseFinding:
    place = {name: getattr(sighting, name) for name in ("start_s", "end_s", "at_s", "box")}
    label, reason = sighting.subject.name, sighting.get_basis_display()
    found = Finding(label=label, score=0, media=sighting.file.name, reason=reason, **place)
    entry = _entry(sighting.pk, "sighting", found, sighting.file, None)
    entry.standing, entry.score, entry.decided_at = OF_SIGHTINGS[sighting.state], sighting.score, sighting.decided_at
    entry.decided_by = sighting.decided_by.username if sighting.decided_by else None
    return entry


def _entry(key: uuid.UUID, source: Source, found: Finding, file: File, review: Review | None) -> CaseFinding:
    start_s, end_s = review.span if review and review.span else (found.start_s, found.end_s)
    # The boxes belong to the key frame, so they go where a correction leaves that frame out.
    keeps_key_frame = not (review and review.span) or start_s <= found.at_s <= end_s
    clock = clock_of(file)
    return CaseFinding(
        id=key,
        source=source,
        standing=review.decision if review else "unreviewed",
        file=file.name,
        file_id=file.pk,
        camera=recording_of(file).camera,
        start_s=start_s,
        end_s=end_s,
        start_time=clock.at(start_s) if clock else None,
        end_time=clock.at(end_s) if clock else None,
        retimed_from=(found.start_s, found.end_s) if review and review.span else None,
        at_s=found.at_s if keeps_key_frame else (start_s + end_s) / 2,
        boxes=(found.boxes or ([found.box] if found.box else [])) if keeps_key_frame else [],
        note=review.note if review else "",
        decided_by=review.decided_by.username if review and review.decided_by else None,
        decided_at=review.decided_at if review else None,
        **found.model_dump(include={"label", "hazard", "score", "count", "text", "reason"}),
    )
