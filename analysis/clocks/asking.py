"""Read a question that may name cameras and times of day.

The reader of questions knows only offsets, and a time of day is another offset in each file. So each such phrase is
swapped for a *token*, an offset of milliseconds that no one would ask about. The reader decides which checks the
token governs, as it does for any offset, and each of those then gets its own file's seconds.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from analysis.clocks.aliases import Aliases
from analysis.clocks.clock import Clocks
from analysis.clocks.phrases import Phrase, phrases_in
from analysis.clocks.placing import Placing, is_plain_offset, place
from analysis.questions.cameras import lift_cameras, lift_file_names
from analysis.questions.marks import Marks, Mention, Stretch
from analysis.questions.times import lift_times
from analysis.questions.understand import MOST_EARLIER, understand
from analysis.records import Run
from analysis.request import Check, Looks, Request
from analysis.wording import listing
from tool_runtime.errors import InputError
from tool_runtime.spans import Span

MOST_PHRASES = 12
MOST_SPELT_OUT = 12


@dataclass(frozen=True)
class Reading:
    question: str
    """For the policy: in file names and seconds."""
    request: Request
    notes: tuple[str, ...] = ()
    """For the report: how the times were taken."""


def read(question: str, looks: Looks, earlier: Sequence[Run], clocks: Clocks) -> Reading:
    videos = {name: look for name, look in looks.items() if look.probe.kind == "video"}
    aliases, tokens = Aliases.among(looks, clocks.cameras), dict[Span, Phrase]()

    def tokenised(text: str) -> tuple[str, list[Phrase]]:
        phrases = _clock_phrases(text, videos, looks, clocks)
        swaps = dict.fromkeys(phrases, "")
        for phrase in (phrase for phrase in phrases if phrase.shape != "unclear"):
            swaps[phrase], token = _token(len(tokens), phrase)
            tokens[token] = phrase
        return _swapped(text, swaps), phrases

    plain = unicodedata.normalize("NFKC", question)
    text, phrases = tokenised(plain)
    before = [
        aliases.run(run, tokenised(unicodedata.normalize("NFKC", run.question))[0]) for run in earlier[-MOST_EARLIER:]
    ]
    text, known_as = aliases.question(text), aliases.looks(looks)
    request = aliases.undone(understand(text, known_as, before))

    governed = {token: {c.media: videos[c.media] for c in request.checks if c.span == token} for token in tokens}
    named = any(governed.values()) and _names_a_camera(text, known_as)
    placings = {token: place(tokens[token], files, clocks, named) for token, files in governed.items() if files}
    checks = [placed for check in request.checks for placed in _placed(check, placings, looks)]
    ask_backs = [*request.ask_backs, *(each for placing in placings.values() for each in placing.ask_backs)]
    request = replace(request, checks=tuple(checks), ask_backs=tuple(ask_backs))

    in_seconds = {tokens[token]: _in_seconds(placing, looks, plain) for token, placing in placings.items()}
    for_policy = _swapped(plain, dict.fromkeys(phrases, "") | {p: in_seconds[p] for p in phrases if p in in_seconds})
    unsaid = [words for phrase, words in in_seconds.items() if phrase not in phrases]
    files = list(dict.fromkeys(check.media for check in checks))
    if not in_seconds and len(files) < len(videos) and any(f in aliases.of and f not in plain for f in files):
        unsaid.append(f"in {listing(files, MOST_SPELT_OUT)}")
    for_policy = " ".join([for_policy, *(f"Look {words}." for words in unsaid if words)])
    notes = tuple(note for placing in placings.values() for note in placing.notes)
    if any("Add a picture" in each.question for each in ask_backs):
        notes += ("You can also press Find on the player, and draw a box round them.",)
    return Reading(for_policy if phrases or unsaid else question, request, notes)


def _token(number: int, phrase: Phrase) -> tuple[str, Span]:
    """Its words and its span. A moment stays a moment, since one that is told in passing confines nothing."""
    start_s, marks = (2 * number + 1) / 1000, Marks()
    words = f"at {start_s:.3f} s" if phrase.shape in ("at", "around") else _range((start_s, start_s + 0.001))
    lift_times(words, marks)
    (stretch,) = (mark for mark in marks.lifted if isinstance(mark, Stretch))
    return words, stretch.span(math.inf)


def _clock_phrases(text: str, videos: Looks, looks: Looks, clocks: Clocks) -> list[Phrase]:
    abbreviations = {
        clock.start.astimezone(clock.zone).replace(month=month, day=1).tzname() or ""
        for clock in clocks.known.values()
        for month in (1, 7)
    }
    names = [*looks, *(name.rpartition(".")[0] for name in looks if "_" in name.rpartition(".")[0])]
    phrases = phrases_in(text, abbreviations, names) if videos else []
    if len(phrases) > MOST_PHRASES:
        raise InputError(f"the question names {len(phrases)} times, and the limit is {MOST_PHRASES}")
    return [phrase for phrase in phrases if not is_plain_offset(phrase, videos, clocks)]


def _swapped(text: str, swaps: Mapping[Phrase, str]) -> str:
    for phrase in sorted(swaps, key=lambda phrase: phrase.place, reverse=True):
        head, tail = text[: phrase.place[0]], text[phrase.place[1] :]
        joint = " " if tail[:1].isalnum() else ""
        text = f"{head.rstrip(' ')} {swaps[phrase]}".rstrip(" ") + joint + tail
    return text.lstrip(" ,") if swaps else text


def _names_a_camera(text: str, looks: Looks) -> bool:
    marks = Marks()
    lift_cameras(lift_file_names(text, looks, marks), looks, marks)
    return any(isinstance(m, Mention) and m.files and not m.general and not m.picture for m in marks.lifted)


def _placed(check: Check, placings: Mapping[Span, Placing], looks: Looks) -> list[Check]:
    if check.span is None or check.span not in placings:
        return [check]
    spans = placings[check.span].spans.get(check.media, [])
    return [replace(check, span=None if _is_whole(span, check.media, looks) else span) for span in spans]


def _is_whole(span: Span, name: str, looks: Looks) -> bool:
    return span[0] <= 0 and span[1] >= round(looks[name].probe.duration_s, 3)


def _in_seconds(placing: Placing, looks: Looks, question: str) -> str:
    """As the questions that policies are trained on put it. A lone file that is named already is not named again."""
    is_plain = len(looks) == 1 or (len(placing.spans) == 1 and next(iter(placing.spans)) in question)
    parts = [
        ("" if is_plain else f"in {name} ") + ("" if _is_whole(span, name, looks) else _range(span))
        for name, spans in placing.spans.items()
        for span in spans
    ]
    return listing((part.strip() for part in parts), MOST_SPELT_OUT)


def _range(span: Span) -> str:
    start, end = (f"{edge:.3f}".rstrip("0").removesuffix(".") for edge in span)
    return f"from {start} s to {end} s"
