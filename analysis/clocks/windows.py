"""The stretches of real time that a phrase can mean, given when the footage was recorded. Times are Unix seconds."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cached_property

from analysis.clocks.clock import Clock, instants
from analysis.clocks.phrases import Phrase, Point
from tool_runtime.spans import Span, merge, overlap

HOUR_S, DAY_S = 3600, 86400
NEAR_S = 6 * HOUR_S
"""Recordings further apart than this are separate occasions, and a time further from all of them means none."""
REACH_S = {1: (5, 5), 60: (30, 90), HOUR_S: (900, 900)}
"""How far a moment reaches back and on, by how finely it was said. "At 22:10" holds all of that minute."""
AROUND_S = {1: 30, 60: 300, HOUR_S: 1800}


@dataclass(frozen=True)
class Recordings:
    """The videos in question that have a clock."""

    clocks: Mapping[str, Clock]
    durations_s: Mapping[str, float]

    @cached_property
    def spans(self) -> dict[str, Span]:
        starts = {name: clock.start.timestamp() for name, clock in self.clocks.items()}
        return {name: (start, start + self.durations_s[name]) for name, start in starts.items()}

    @cached_property
    def occasions(self) -> list[Span]:
        return merge(self.spans.values(), NEAR_S)

    @cached_property
    def zones(self) -> list[tzinfo]:
        return list(dict.fromkeys(clock.zone for clock in self.clocks.values()))

    def seconds_in(self, window: Span) -> dict[str, Span]:
        """Each file's own seconds, for those that hold any of it."""
        return {
            name: (round(shared[0] - span[0], 3), round(shared[1] - span[0], 3))
            for name, span in self.spans.items()
            if (shared := overlap(span, window))
        }


def windows_of(phrase: Phrase, recordings: Recordings, near_s: float = NEAR_S) -> list[Span]:
    """On each occasion, the readings that fall within it, or else those nearby. More than one is a doubt.

    Those that hold no footage are given only where none does.
    """
    found: set[Span] = set()
    for occasion in recordings.occasions:
        readings = {
            window
            for zone in recordings.zones
            for day in _days(occasion, zone, phrase)
            for window in _windows(phrase, day, zone)
        }
        apart_s = {window: _apart_s(window, occasion) for window in readings}
        is_dated = any(point.day for point in phrase.points)
        within = [window for window in readings if not apart_s[window]]
        # The other pass of a repeated hour, or another camera's zone, is never so far off as to be ruled out.
        close = [window for window in readings if within and apart_s[window] <= HOUR_S]
        found.update(close or (window for window in readings if is_dated or apart_s[window] <= near_s))
    holding = {tuple(recordings.seconds_in(window).items()): window for window in sorted(found)}
    empty = holding.pop((), None)
    return list(holding.values()) or ([empty] if empty else [])


def _days(occasion: Span, zone: tzinfo, phrase: Phrase) -> list[date]:
    first, last = (datetime.fromtimestamp(edge, zone).date() for edge in occasion)
    near = [first + timedelta(days) for days in range(-1, (last - first).days + 2)]
    return [*near, *(day for point in phrase.points if point.day for day in point.day.dates or ())]


def _apart_s(window: Span, occasion: Span) -> float:
    """An open window lies where its one edge does."""
    edges = [edge for edge in window if math.isfinite(edge)]
    return max(0.0, edges[0] - occasion[1], occasion[0] - edges[-1])


def _windows(phrase: Phrase, day: date, zone: tzinfo) -> Iterator[Span]:
    point = phrase.points[0]
    for wall, start in _moments(point, day, zone):
        if phrase.lasting_s is not None:
            yield start, start + phrase.lasting_s
        elif phrase.shape == "between":
            yield from ((start, end) for end in _ends(phrase, wall, start, zone))
        elif phrase.shape == "after":
            yield start, math.inf
        elif phrase.shape == "before":
            yield -math.inf, _end_of(day, zone) if point.grain_s == DAY_S else start
        elif point.grain_s == DAY_S:
            yield start, _end_of(day, zone)
        else:
            back_s, on_s = (AROUND_S[point.grain_s],) * 2 if phrase.shape == "around" else REACH_S[point.grain_s]
            yield start - back_s, start + on_s


def _ends(phrase: Phrase, wall: datetime, start: float, zone: tzinfo) -> list[float]:
    """The first time after the start that the clock shows the end, so a range may cross midnight."""
    first, last = phrase.points
    days = [wall.date() + timedelta(days) for days in range(32 if first.day and last.day else 2)]
    # In "22:00 to 23:00 on 3 March" the date may be that of either end.
    loose = last.day and not first.day and last.day.holds(wall.date())
    point = Point(last.times, last.grain_s, None if loose else last.day, last.zone)
    ends = [
        (shown, _end_of(day, zone) if last.grain_s == DAY_S else end)
        for day in days
        for shown, end in _moments(point, day, zone)
    ]
    later = sorted((shown, end) for shown, end in ends if end > start)
    # "10:00 to 11:00 pm" is one hour, and not thirteen.
    return [end for shown, end in later if shown == later[0][0] and (len(first.times) == 1 or end - start < DAY_S / 2)]


def _moments(point: Point, day: date, zone: tzinfo) -> Iterator[tuple[datetime, float]]:
    """Each as the wall clock showed it, and in real time."""
    if point.day and not point.day.holds(day):
        return
    for wall in (datetime.combine(day, each) for each in point.times):
        for moment in instants(wall, point.zone if isinstance(point.zone, timezone) else zone):
            if not isinstance(point.zone, str) or point.zone == str(moment.astimezone(zone).tzname()).lower():
                yield wall, moment.timestamp()


def _end_of(day: date, zone: tzinfo) -> float:
    return datetime.combine(day + timedelta(1), time(0), zone).timestamp()
