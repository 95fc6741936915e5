"""Whose job is next. Users take turns, and work that someone waits for goes ahead of bulk work.

Each process keeps its own place in the round, so a claim is a look-up in one index however long the queue is.
"""

from collections import Counter

from django.db.models import QuerySet

from webapp.incidents.models import Job

BULK_EVERY = 4
"""One claim in this many favours bulk work, or a question about a hundred files would hold up everyone's uploads."""

_claims: Counter[str] = Counter()
_last_asker: dict[tuple[str, bool], int] = {}


def next_of(queue: str, free: QuerySet[Job]) -> Job | None:
    bulk_first = _claims[queue] % BULK_EVERY == BULK_EVERY - 1
    for bulk in (bulk_first, not bulk_first):
        line = free.filter(queue=queue, bulk=bulk).order_by("asker", "part", "id")
        if job := line.filter(asker__gt=_last_asker.get((queue, bulk), -1)).first() or line.first():
            _claims[queue] += 1
            _last_asker[queue, bulk] = job.asker
            return job
    _claims[queue] = 0
    return None
