"""Rank the index's frames by the words, look closely at the likeliest, and follow each hit to its ends."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.navigation.look import Look, look_at, look_between_samples
from tool_runtime.navigation.match import fits, scores
from tool_runtime.navigation.query import Query
from tool_runtime.vision.findings import FOUND_SCORE, Timeline, timeline_of

MOST_MISSES = 5
MOST_LOOKS = 40
"""After this many, no further hit is sought. The one in hand is still followed to its ends."""
MOST_SEGMENTS = 5
HOLD_SCORE = 0.35
"""What has been found counts as still in view down to this score."""
LEAP_GROWTH = 3
MISSES_APART_S = 1.0
EDGE_PRECISION_S = 0.25
MOST_EDGE_LOOKS = 4
BACK, FORWARD = -1, 1


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    best: Look
    before_s: float | None
    """The last moment before it at which the thing was not seen. None where it is in view from the start."""
    after_s: float | None


class Search:
    """It moves over *stills*: runs of the index's samples in which nothing changes, so that one look serves for all."""

    def __init__(self, footage: Footage, query: Query) -> None:
        self.footage, self.query = footage, query
        samples = footage.samples
        firsts = np.flatnonzero((np.diff(samples.rows, prepend=-1) != 0) | (samples.activity > 0))
        times_s = samples.times_s.clip(*footage.span)
        self._starts_s, self._ends_s = times_s[firsts], times_s[np.append(firsts[1:], len(times_s)) - 1]
        self._rows = samples.rows[firsts]
        self._fits = fits(samples.embeddings, query)[self._rows]
        self._whole_scores = scores(samples.embeddings, query)[self._rows]
        self._falls_between_samples = bool(times_s[0] != samples.times_s[0])
        self.looks: dict[int, Look] = {}
        self.cut_short = False
        """Whether it stopped for want of looks, while still finding more."""

    def best(self) -> Look | None:
        """The likeliest frame that a close look confirms."""
        hit = self._next_hit(np.ones(len(self._fits), bool))
        return None if hit is None else self.looks[hit]

    def segments(self) -> list[Segment]:
        """In order of time. A query about coming or going gets only the first or the last."""
        way = {"first": BACK, "last": FORWARD}.get(self.query.moment)
        places = np.arange(len(self._fits))
        untried, hits = np.ones(len(places), bool), list[int]()
        while (hit := self._next_hit(untried)) is not None:
            if way is None:
                hits.append(hit)
                untried &= (places < self._end(hit, BACK) - 1) | (places > self._end(hit, FORWARD) + 1)
            else:
                hits = [hit]
                untried &= way * (places - self._end(hit, way)) > 1
            if untried.any() and (len(self.looks) >= MOST_LOOKS or len(hits) >= MOST_SEGMENTS):
                self.cut_short = True
                break
        return self._joined(hits)

    def edge(self, segment: Segment) -> Look:
        """The frame where the thing is first or last seen, as the query asks, by halving the step between samples."""
        seen_s, unseen_s = (
            (segment.start_s, segment.before_s) if self.query.moment == "first" else (segment.end_s, segment.after_s)
        )
        look = self._look(int(np.searchsorted(self._starts_s, seen_s, "right")) - 1)
        seen = Look(seen_s, look.score, look.box, look.is_tight)
        for _ in range(MOST_EDGE_LOOKS):
            if unseen_s is None or abs(unseen_s - seen.at_s) <= EDGE_PRECISION_S:
                break
            middle_s = (unseen_s + seen.at_s) / 2
            middle = look_between_samples(self.footage, self.query, middle_s)
            if middle and middle.found and middle.at_s != seen.at_s:
                seen = middle
            else:
                unseen_s = middle_s
        return seen

    def timeline(self) -> Timeline:
        """Close looks where there were any, and whole frames elsewhere."""
        values = self._whole_scores.copy()
        values[list(self.looks)] = [look.score for look in self.looks.values()]
        return timeline_of(self._starts_s, values)

    def _next_hit(self, untried: NDArray[np.bool_]) -> int | None:
        """Each miss is struck from `untried`, with the stills that are much like it."""
        for _ in range(MOST_MISSES):
            if not untried.any():
                break
            place = int(np.where(untried, self._fits, -np.inf).argmax())
            if self._look(place).found:
                return place
            untried &= np.abs(self._starts_s - self._starts_s[place]) >= MISSES_APART_S
            untried &= self._rows != self._rows[place]
        return None

    def _look(self, place: int) -> Look:
        if place not in self.looks:
            at_s = float(self._starts_s[place])
            self.looks[place] = (
                look_between_samples(self.footage, self.query, at_s) or Look(at_s, 0.0)
                if self._falls_between_samples
                else look_at(self.footage, self.query, at_s, float(self._whole_scores[place]))
            )
        return self.looks[place]

    def _holds(self, place: int) -> bool:
        return bool(self._whole_scores[place] >= FOUND_SCORE) or self._look(place).score >= HOLD_SCORE

    def _end(self, place: int, way: int) -> int:
        """The last still on one side that holds the hit: ever longer leaps until one fails, then halving.

        The still that fits worst must hold too, so that a leap does not cross a time when the thing was gone.
        """
        held, leap, lost = place, 1, -1 if way == BACK else len(self._fits)
        while (room := abs(lost - held)) > 1:
            ahead = held + way * np.arange(1, (min(leap, room - 1) if leap else room // 2) + 1)
            trials = (int(ahead[self._fits[ahead].argmin()]), int(ahead[-1]))
            if (failed := next((trial for trial in trials if not self._holds(trial)), None)) is None:
                held, leap = trials[-1], leap * LEAP_GROWTH
            else:
                lost, leap = failed, 0
        return held

    def _joined(self, hits: list[int]) -> list[Segment]:
        """Two hits may turn out to lie in one stretch."""
        stretches: list[tuple[int, int]] = []
        for first, last in sorted((self._end(hit, BACK), self._end(hit, FORWARD)) for hit in hits):
            if stretches and first <= stretches[-1][1] + 1:
                stretches[-1] = (stretches[-1][0], max(last, stretches[-1][1]))
            else:
                stretches.append((first, last))
        return [self._segment(*stretch) for stretch in stretches]

    def _segment(self, first: int, last: int) -> Segment:
        inside = (look for place, look in self.looks.items() if first <= place <= last)
        return Segment(
            start_s=float(self._starts_s[first]),
            end_s=float(self._ends_s[last]),
            best=max(inside, key=lambda look: look.score),
            before_s=float(self._ends_s[first - 1]) if first else None,
            after_s=float(self._starts_s[last + 1]) if last + 1 < len(self._fits) else None,
        )
