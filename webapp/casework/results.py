"""What a search finds now, in the files that its user may open now, and what it could not look at."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from django.db.models import QuerySet

from tool_runtime.search.rank import Hit, Query, best_hits
from tool_runtime.search.shards import Shard, index_name, index_paths, shards_at
from tool_runtime.spans import merge
from webapp.casework import indexing
from webapp.casework.clocks import place_in_time
from webapp.casework.models import Indexing, Kind, Search, Sighting
from webapp.incidents.access import cases_of
from webapp.incidents.changes import Conflict
from webapp.incidents.models import File
from webapp.storage import derived

Order = Literal["likeness", "time"]
Why = Literal["indexing", "not indexed", "failed", "arriving", "unreadable"]

USUAL_RESULTS, MOST_RESULTS = 60, 500
MOST_WEAK = 12


@dataclass(frozen=True)
class Result:
    file: File
    hit: Hit
    sighting: Sighting | None
    """Where it has been pinned from this search."""


@dataclass(frozen=True)
class Unsearched:
    file_id: UUID
    case_id: UUID
    name: str
    seconds: float
    why: Why
    cause: str = ""


@dataclass
class Coverage:
    searched_s: float = 0.0
    searched_files: int = 0
    unsearched: list[Unsearched] = field(default_factory=list)
    unseen_s: float = 0.0
    """Gaps, damage and darkness within the files that were searched."""
    passed_over: int = 0
    hurried_files: int = 0
    paused: bool = False

    @property
    def unsearched_s(self) -> float:
        return sum(each.seconds for each in self.unsearched)

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(each.why.replace(" ", "_") for each in self.unsearched))


@dataclass(frozen=True)
class Found:
    results: list[Result]
    """The strong and possible ones."""
    nearest: list[Result]
    """A few weak ones, the most alike first."""
    more: bool
    coverage: Coverage


def files_searched(search: Search) -> QuerySet[File]:
    files = File.objects.filter(case__in=cases_of(search.user))
    return files.filter(case=search.case_id) if search.case_id else files


def find(search: Search, order: Order = "likeness", most: int = USUAL_RESULTS, only: File | None = None) -> Found:
    """For a search that has its query."""
    query = Query.model_validate(search.query)
    if query.index != index_name(search.kind):
        raise Conflict("The site's models have changed since this search was made. Search again.")
    files = files_searched(search).filter(pk=only.pk) if only else files_searched(search)
    try:
        coverage, hits = _scan(search, query, files, most + 1)
    except FileNotFoundError:  # a file's slices were joined, or it was deleted, in the middle of the scan
        coverage, hits = _scan(search, query, files, most + 1)
    likely = [pair for pair in hits if pair[1].strength != "weak"]
    weak = hits[len(likely) : most][:MOST_WEAK]
    results, nearest = (list(_results(search, pairs)) for pairs in (likely[:most], weak))
    if order == "time":
        results.sort(key=lambda result: place_in_time(result.file, result.hit.start_s))
    return Found(results, nearest, len(likely) > most, coverage)


def _scan(search: Search, query: Query, files: QuerySet[File], most: int) -> tuple[Coverage, list[tuple[UUID, Hit]]]:
    rows = list(files.values_list("pk", "case", "name", "state", "cause", "sha256", "probe__duration_s", "unseen"))
    derived.fetch_shards(query.index, (row[5] for row in rows))
    errors = dict(Indexing.objects.filter(kind=search.kind, file__in=files).values_list("file", "error"))
    coverage, shards, owners = Coverage(), list[Shard](), list[UUID]()
    for row, path in zip(rows, index_paths(query.index, (row[5] for row in rows)), strict=True):
        file_id, case_id, name, state, cause, _, duration_s, unseen = row
        own = shards_at(path) if state == File.State.READY else []
        done_s = own[-1].done_s if own else 0.0
        shards += own
        owners += [file_id] * len(own)
        if own:
            coverage.searched_s += min(done_s, duration_s)
            coverage.searched_files += 1
            coverage.unseen_s += sum(b - a for a, b in merge((gap["start_s"], gap["end_s"]) for gap in unseen))
            coverage.passed_over += sum(shard.passed_over for shard in own)
            coverage.hurried_files += any(shard.hurried for shard in own)
        if done_s != math.inf:
            left_s, error = (duration_s or 0) - done_s, errors.get(file_id)
            coverage.unsearched.append(
                Unsearched(file_id, case_id, name, left_s, _why(state, error), cause or error or "")
            )
    coverage.paused = search.kind != Kind.WORDS and "indexing" in coverage.counts and indexing.must_give_way()
    return coverage, [(owners[hit.shard], hit) for hit in best_hits(shards, query, most)]


def _why(state: str, error: str | None) -> Why:
    if state != File.State.READY:
        return "arriving" if state in File.PENDING_STATES else "unreadable"
    return "not indexed" if error is None else "failed" if error else "indexing"


def _results(search: Search, hits: list[tuple[UUID, Hit]]) -> Iterator[Result]:
    if not hits:
        return
    files = File.objects.select_related("recording", "case").in_bulk({file_id for file_id, _ in hits})
    pins = Sighting.objects.filter(subject__in=search.subjects.all(), file__in=files).select_related("subject")
    pinned = {(pin.file_id, pin.at_s, tuple(pin.box or ())): pin for pin in pins}
    for file_id, hit in hits:
        if file_id in files:
            yield Result(files[file_id], hit, pinned.get((file_id, hit.at_s, hit.box or ())))
