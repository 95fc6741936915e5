"""The best moments in many shards. Every row is compared, so nothing is lost to an approximate index."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tool_runtime.errors import InputError
from tool_runtime.matching.vectors import Floats
from tool_runtime.plates.match import LEAST_FOR_ANY_SLIP, LEAST_FOR_LOOK_ALIKE, Match, match_of, pattern_of
from tool_runtime.results import Box
from tool_runtime.search.shards import Shard, index_name, sketched

Strength = Literal["strong", "possible", "weak"]

LEAST_COMPARED_IN_FULL = 300
"""Subjects that are compared by their whole vectors, after the sketches have ranked them."""
APART_S = 5.0
"""Frames nearer than this to a better one show the same event."""
LETTER_SLOTS = 64
MAX_PLATE_CHARS = 32
PLATE_SCORES = {Match.EXACT: 0.9, Match.PARTIAL: 0.7, Match.NEAR: 0.4}


class Query(BaseModel):
    index: str
    """The name of the shards that it can be compared with."""
    vector: list[float]
    plate: str = ""
    match: float = 0.0
    """The likeness that scores 0.5."""
    near: float = 0.0
    """From here up, a result is too alike to be ruled out."""
    softness: float = 1.0
    remark: str = ""


@dataclass(frozen=True)
class Hit:
    shard: int
    """Its place among those searched."""
    start_s: float
    end_s: float
    at_s: float
    box: Box | None
    label: str
    score: float = 0.0
    strength: Strength = "weak"
    reason: str = ""


def best_hits(shards: Sequence[Shard], query: Query, most: int) -> list[Hit]:
    """The most alike first, with one hit for each subject or event."""
    vector = np.array(query.vector, np.float32)
    if query.plate:
        return heapq.nlargest(most, _plates(shards, query.plate, vector), key=lambda hit: hit.score)
    if not any(shard.full_width for shard in shards):
        return list(islice(_events(shards, query, vector), most))
    subjects = islice(_subjects(shards, query, vector), max(LEAST_COMPARED_IN_FULL, 3 * most))
    return heapq.nlargest(most, subjects, key=lambda hit: hit.score)


def _peaks(shards: Sequence[Shard], vector: Floats) -> Iterator[tuple[int, int, Floats, NDArray[Any]]]:
    """The best row that is left, with its shard's likenesses and rows. The caller strikes out what it has used."""
    likenesses = [shard.likenesses(vector) for shard in shards]
    heap = [(-float(each.max()), place) for place, each in enumerate(likenesses) if each.size]
    heapq.heapify(heap)
    rows_of = cache(lambda place: shards[place].rows())
    while heap and heap[0][0] < math.inf:
        place = heap[0][1]
        yield place, int(likenesses[place].argmax()), likenesses[place], rows_of(place)
        heapq.heapreplace(heap, (-float(likenesses[place].max()), place))


def _events(shards: Sequence[Shard], query: Query, vector: Floats) -> Iterator[Hit]:
    """A hit lasts while its neighbours fit nearly as well, so that a parked van is one result."""
    for place, peak, likenesses, rows in _peaks(shards, vector):
        best = float(likenesses[peak])
        breaks = np.flatnonzero(likenesses < best - query.softness)
        first, stop = breaks[breaks < peak].max(initial=-1) + 1, breaks[breaks > peak].min(initial=len(rows))
        start_s, end_s = float(rows["start_s"][first]), float(rows["end_s"][stop - 1])
        likenesses[(rows["at_s"] > start_s - APART_S) & (rows["at_s"] < end_s + APART_S)] = -np.inf
        yield replace(_scored(_hit(place, rows[peak]), best, query), start_s=start_s, end_s=end_s)


def _subjects(shards: Sequence[Shard], query: Query, vector: Floats) -> Iterator[Hit]:
    for place, peak, likenesses, rows in _peaks(shards, sketched(vector)):
        views = np.flatnonzero(rows["subject"] == rows["subject"][peak])
        likenesses[views] = -np.inf
        exact = shards[place].full_vectors(int(views[0]), int(views[-1]) + 1) @ vector
        yield _scored(_hit(place, rows[views[0] + exact.argmax()]), float(exact.max()), query)


def _hit(place: int, row: Any) -> Hit:
    at_s, start_s, end_s, box, _, _, label = row.item()
    x1, y1, x2, y2 = box.tolist()
    return Hit(place, start_s, end_s, at_s, (x1, y1, x2, y2) if x2 else None, label.decode(errors="ignore"))


def _scored(hit: Hit, likeness: float, query: Query) -> Hit:
    strength: Strength = "strong" if likeness >= query.match else "possible" if likeness >= query.near else "weak"
    return replace(hit, score=1 / (1 + math.exp((query.match - likeness) / query.softness)), strength=strength)


def letters_of(key: str) -> Floats:
    """Which characters a plate has. The dot product of two counts those that they share."""
    present = np.zeros(LETTER_SLOTS, np.float32)
    present[[ord(character) % LETTER_SLOTS for character in key if character not in "?*"]] = 1
    return present


def plate_query(asked: str) -> Query:
    pattern = pattern_of(asked)
    if len(asked) > MAX_PLATE_CHARS or sum(character not in "?*" for character in pattern) < 2:
        raise InputError(f"give at least two letters or digits of the plate, and {MAX_PLATE_CHARS} characters at most")
    return Query(index=index_name("plate"), vector=letters_of(pattern).tolist(), plate=asked)


def _plates(shards: Sequence[Shard], asked: str, letters: Floats) -> Iterator[Hit]:
    """Only plates that share enough characters are matched, which is far slower than counting them."""
    known = sum(character not in "?*" for character in pattern_of(asked))
    enough = letters.sum() - (known >= LEAST_FOR_LOOK_ALIKE) - (known >= LEAST_FOR_ANY_SLIP) - 0.5
    matched = cache(lambda label: match_of(asked, label.decode(errors="ignore")))
    for place, shard in enumerate(shards):
        likely = np.flatnonzero(shard.likenesses(letters) > enough)
        best: dict[int, Hit] = {}
        for row in shard.rows()[likely] if likely.size else ():
            if match := matched(row["label"]):
                hit = replace(
                    _hit(place, row),
                    score=PLATE_SCORES[match] + 0.1 * float(row["sureness"]),
                    strength="possible" if match is Match.NEAR else "strong",
                    reason=match.value,
                )
                best[row["subject"]] = max(hit, best.get(row["subject"], hit), key=lambda each: each.score)
        yield from best.values()
