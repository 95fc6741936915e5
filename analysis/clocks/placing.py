"""One phrase, placed in each file's own seconds. Of several meanings, all are checked and it is asked back."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from analysis.clocks.clock import Clocks, written
from analysis.clocks.phrases import Phrase
from analysis.clocks.windows import HOUR_S, NEAR_S, Recordings, windows_of
from analysis.questions.times import AROUND_S
from analysis.request import AskBack, Looks
from analysis.wording import listing
from tool_runtime.spans import Span, merge, overlap, subtract

PLAIN_OFFSET_HOURS = 6
"""Below this, "1:30" is a place in the player unless the footage was recorded close to that time."""
SEAM_S = 2.0
"""A recorder loses about this much between one file and the next."""
MOST_NAMED = 4


@dataclass
class Placing:
    spans: dict[str, list[Span]] = field(default_factory=dict)
    ask_backs: list[AskBack] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, spans: dict[str, Span]) -> None:
        for name, span in spans.items():
            self.spans[name] = merge([*self.spans.get(name, []), span])


def is_plain_offset(phrase: Phrase, videos: Looks, clocks: Clocks) -> bool:
    """Whether it can be left to the reader of offsets."""
    return _looks_like_offset(phrase) and not _holding(
        phrase, _recordings(videos, clocks), HOUR_S, _offsets(phrase, videos)
    )


def place(phrase: Phrase, videos: Looks, clocks: Clocks, named: bool) -> Placing:
    """`videos` are those that the phrase is about, and `named` says that the question chose them."""
    recordings, placing, words = _recordings(videos, clocks), Placing(), f'"{phrase.words}"'
    windows, offsets = windows_of(phrase, recordings), _offsets(phrase, videos)
    holding = [window for window in windows if recordings.seconds_in(window)]
    for window in holding:
        placing.add(recordings.seconds_in(window))
    whole = {name: (0.0, look.probe.duration_s) for name, look in videos.items()}
    unclocked = {name: span for name, span in whole.items() if name not in recordings.clocks}
    placing.add(unclocked)
    _ask(
        placing,
        unclocked,
        f"it has no start time, so {words} could not be placed in it",
        f"To use a time of day, give {listing(unclocked, MOST_NAMED)} a start time on the case's Cameras page."
        + (f" For a place in the video, write {_as_offset(phrase)}." if offsets and not recordings.clocks else ""),
    )
    if not recordings.clocks:
        return placing

    unplaced = f"{words} could not be placed in it"
    if offsets and [offsets] != [recordings.seconds_in(window) for window in holding]:
        placing.add(offsets)
        _ask(placing, offsets, unplaced, _which_kind(phrase))
    elif len(holding) > 1:
        meanings = listing((_window_text(window, recordings) for window in holding), MOST_NAMED, "or")
        question = f"Does {words} mean {meanings}? Ask again with the date, am or pm, or the time zone."
        _ask(placing, {name: whole[name] for name in placing.spans if name not in unclocked}, unplaced, question)
    elif not holding:
        held = listing(
            (_window_text(span, recordings) for span in merge(recordings.spans.values(), SEAM_S)), MOST_NAMED
        )
        question = f"No footage matches {words}. What was asked about runs {held}. Which time do you mean?"
        _ask(placing, dict.fromkeys(recordings.clocks, (0.0, 0.0)), f"it holds nothing of {words}", question)
    else:
        placing.notes.append(f"{words} was taken as {_window_text(holding[0], recordings)}.")
        _own_up(placing, phrase, holding[0], recordings, named)
    return placing


def _recordings(videos: Looks, clocks: Clocks) -> Recordings:
    known = {name: clocks.known[name] for name in videos if name in clocks.known}
    return Recordings(known, {name: videos[name].probe.duration_s for name in known})


def _holding(phrase: Phrase, recordings: Recordings, near_s: float, offsets: dict[str, Span]) -> bool:
    windows = windows_of(phrase, recordings, near_s if offsets else NEAR_S)
    return any(recordings.seconds_in(window) for window in windows)


def _looks_like_offset(phrase: Phrase) -> bool:
    first = phrase.points[0]
    return all(point.offset_s is not None for point in phrase.points) and first.times[0].hour < PLAIN_OFFSET_HOURS


def _offsets(phrase: Phrase, videos: Looks) -> dict[str, Span]:
    """What the phrase would mean as places in the player, in the files that are long enough."""
    marks_s = [point.offset_s for point in phrase.points if point.offset_s is not None]
    if len(marks_s) < len(phrase.points) or marks_s != sorted(marks_s):
        return {}
    first_s = marks_s[0]
    if phrase.shape == "between":
        span = first_s, max(*marks_s, first_s + (phrase.lasting_s or 0))
    else:
        reach = {"after": (first_s, math.inf), "before": (0.0, first_s)}
        span = reach.get(phrase.shape, (first_s - AROUND_S, first_s + AROUND_S))
    long_enough = {name: look.probe.duration_s for name, look in videos.items() if look.probe.duration_s > first_s}
    return {name: shared for name, end_s in long_enough.items() if (shared := overlap(span, (0.0, end_s)))}


def _which_kind(phrase: Phrase) -> str:
    of_day = _reworded(phrase, lambda hour, rest: f"{hour % 12 or 12}:{rest} {'pm' if 12 <= hour < 24 else 'am'}")
    return (
        f'Is "{phrase.words}" a time of day, or a place in the video? '
        f"Ask again with, say, {of_day} for the one, or {_as_offset(phrase)} for the other."
    )


def _as_offset(phrase: Phrase) -> str:
    def spelt(first: int, rest: str) -> str:
        fields = [first, *map(int, rest.split(":"))]
        return " ".join(f"{n} {unit}" for n, unit in zip(fields, ("h", "min", "s")[-len(fields) :], strict=True))

    return _reworded(phrase, spelt)


def _reworded(phrase: Phrase, write: Callable[[int, str], str]) -> str:
    return '"' + re.sub(r"(\d+):([\d:]+)", lambda found: write(int(found[1]), found[2]), phrase.words) + '"'


def _ask(placing: Placing, spans: dict[str, Span], why: str, question: str) -> None:
    placing.ask_backs += [AskBack.about(name, why, question, span) for name, span in spans.items()]


def _own_up(placing: Placing, phrase: Phrase, window: Span, recordings: Recordings, named: bool) -> None:
    """Time that was not recorded unsettles the answer if no camera has it, or if a named one lacks it."""
    cameras: defaultdict[str, list[Span]] = defaultdict(list)
    for name, span in recordings.spans.items():
        cameras[recordings.clocks[name].camera].append(span)
    is_range = phrase.shape == "between"
    for camera, spans in cameras.items():
        if not any(overlap(span, window) for span in spans):
            words = f"{camera} has no footage of that time."
        elif is_range and (holes := _holes(window, spans)):
            words = (
                f"{camera} has no footage {listing((_window_text(h, recordings) for h in holes), MOST_NAMED, 'or')}."
            )
        else:
            continue
        if named or (is_range and _holes(window, list(recordings.spans.values()))):
            placing.ask_backs.append(AskBack.about(camera, "part of the time asked about was not recorded", words))
        else:
            placing.notes.append(words)


def _holes(window: Span, spans: list[Span]) -> list[Span]:
    return [hole for hole in subtract(window, spans) if hole[1] - hole[0] > SEAM_S]


def _window_text(window: Span, recordings: Recordings) -> str:
    start, end = (written(datetime.fromtimestamp(e, recordings.zones[0])) if math.isfinite(e) else "" for e in window)
    if not (start and end):
        return f"after {start}" if start else f"before {end}"
    return f"from {start.partition(' ')[0] if start.partition(' ')[2] == end.partition(' ')[2] else start} to {end}"
