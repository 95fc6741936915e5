"""Start a search, wait for its query, and pin what it finds."""

import math
import time
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils import timezone

from tool_runtime.errors import InputError
from tool_runtime.results import Box
from tool_runtime.search.rank import plate_query
from webapp.accounts.models import User
from webapp.casework import indexing, results, subjects
from webapp.casework.clocks import clock_of
from webapp.casework.models import MAX_NAME_CHARS, Kind, Search, Sighting, Subject
from webapp.custody.log import record
from webapp.guard import quotas
from webapp.incidents import jobs
from webapp.incidents.access import cases_of
from webapp.incidents.changes import Conflict, changing
from webapp.incidents.models import Case, File

MAX_TEXT_CHARS = 200
KEPT_FOR = timedelta(days=7)
POLL_S = 0.01


def search_for(user: User, search_id: UUID) -> Search:
    """A search is its user's alone, and goes out of reach with the case that it is in or began from."""
    cases = cases_of(user)
    reachable = (Q(case=None) | Q(case__in=cases)) & (Q(file=None) | Q(file__case__in=cases))
    return get_object_or_404(Search.objects.filter(reachable).select_related("user"), pk=search_id, user=user)


def by_text(user: User, case: Case | None, kind: Kind, text: str) -> Search:
    text = " ".join(text.split())
    if not any(map(str.isalnum, text)) or len(text) > MAX_TEXT_CHARS:
        raise InputError(f"give a few words or part of a plate, in {MAX_TEXT_CHARS} characters at most")
    query = plate_query(text).model_dump() if kind == Kind.PLATE else None
    return _start(Search(user=user, case=case, kind=kind, text=text, query=query))


def by_box(user: User, case: Case | None, file: File, at_s: float, box: Box, kind: str = "") -> Search:
    within = subjects.check_place(file, (at_s, at_s, at_s), box)
    return _start(Search(user=user, case=case, kind=kind, file=file, at_s=at_s, box=within))


def _start(search: Search) -> Search:
    Search.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    with quotas.admitting_search(search.user) if search.query is None else transaction.atomic():
        search.save()
        if search.query is None:
            jobs.enqueue_for("casework.query", search.pk, indexing.QUEUE, asker=search.user_id)
    _log(search)
    return search


def _log(search: Search) -> None:
    """A case's log never names a file of another, whose members may be others."""
    user, file, cases = search.user, search.file, "this one" if search.case_id else "all"
    if file is None:
        record(user, "search", search.case_id, cases=cases, **{search.kind: search.text})
        return
    if search.case_id not in (None, file.case_id):
        record(user, "search", search.case_id, cases=cases, box="drawn in another case")
        cases = "another"
    record(user, "search", file.case_id, cases=cases, file=file.name, at_s=search.at_s, box=search.box)


def home_of(search: Search) -> UUID | None:
    """The case that it was made in."""
    return search.case_id or (search.file.case_id if search.file else None)


def outcome(search: Search, order: results.Order, most: int, wait_s: float) -> results.Found | None:
    """None while there is no query. The first outcome also asks for the indexes that it lacked."""
    deadline = time.monotonic() + wait_s
    unsettled = Search.objects.filter(pk=search.pk, query__isnull=True, error="")
    if search.query is None and not search.error:
        while unsettled.exists() and time.monotonic() < deadline:
            jobs.release_connection()
            time.sleep(POLL_S)
        search.refresh_from_db(fields=["kind", "at_s", "box", "query", "error"])
    if search.query is None:
        return None
    found = results.find(search, order, most)
    if not search.has_asked and Search.objects.filter(pk=search.pk, has_asked=False).update(has_asked=True):
        lacking = [each for each in found.coverage.unsearched if each.why in ("not indexed", "indexing")]
        if files := [each.file_id for each in lacking if search.kind == Kind.WORDS or each.case_id == home_of(search)]:
            indexing.want(_likeliest_first(search, files), [search.kind])
            return results.find(search, order, most)
    return found


def _likeliest_first(search: Search, file_ids: list[UUID]) -> list[UUID]:
    """Whoever is in a box is most likely in what was recorded at about that time. Short files go before long ones."""
    clock = clock_of(search.file) if search.file else None
    marked = clock.at(search.at_s or 0).timestamp() if clock else None

    def distance(file: File) -> tuple[float, float]:
        duration_s, own = (file.probe or {})["duration_s"], clock_of(file)
        if marked is None or own is None:
            return math.inf, duration_s
        return max(0, own.start.timestamp() - marked, marked - own.start.timestamp() - duration_s), duration_s

    return [file.pk for file in sorted(File.objects.filter(pk__in=file_ids).select_related("recording"), key=distance)]


def index_the_rest(search: Search) -> None:
    if search.query is None:
        raise Conflict("This search is not ready yet.")
    lacking = results.find(search, most=1).coverage.unsearched
    indexing.want((each.file_id for each in lacking if each.why not in ("arriving", "unreadable")), [search.kind])


def pin_to(search: Search, subject: Subject) -> None:
    search.subjects.set([*search.subjects.exclude(case=subject.case_id), subject])


def pin(search: Search, file: File, at_s: float, box: Box | None, subject: Subject | None = None) -> Sighting:
    """In the case that holds the file, so that no case's members are shown footage of another's."""
    found = results.find(search, most=results.MOST_RESULTS, only=file) if search.query else None
    hits = (each.hit for each in [*found.results, *found.nearest]) if found else ()
    hit = next((hit for hit in hits if (hit.at_s, hit.box) == (at_s, box)), None)
    if hit is None:
        raise InputError("that is not one of this search's results")
    with changing(file.case_id):
        if subject:
            pin_to(search, subject)
        subject = subject or search.subjects.filter(case=file.case_id).first() or _new_subject(search, file.case)
        where = {"file": file, "start_s": hit.start_s, "end_s": hit.end_s, "at_s": hit.at_s, "box": hit.box}
        return subjects.pin(
            Sighting(subject=subject, basis=search.kind, score=hit.score, pinned_by=search.user, **where)
        )


def _new_subject(search: Search, case: Case) -> Subject:
    """The box that the analyst drew defines the subject, so it is the first confirmed sighting."""
    taken = set(case.subjects.values_list("name", flat=True))
    numbered = (f"{search.kind.capitalize()} {number}" for number in range(1, len(taken) + 2))
    subject = subjects.add(case, search.text[:MAX_NAME_CHARS] or next(n for n in numbered if n not in taken))
    search.subjects.add(subject)
    if search.file and search.file.case_id == case.pk:
        times_s = dict.fromkeys(("start_s", "at_s", "end_s"), search.at_s)
        drawn = Sighting(subject=subject, file=search.file, box=search.box, basis=Sighting.Basis.DRAWN, **times_s)
        drawn.pinned_by = search.user
        subjects.decide(subjects.pin(drawn), search.user, Sighting.State.CONFIRMED)
    return subject
