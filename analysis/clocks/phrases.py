"""The words of a question that may name a time of day or a date. What they mean depends on the footage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, time, timezone
from functools import cache
from typing import Literal

from analysis.clocks.stamps import MONTH, MONTHS, dates_in, offset_zone
from analysis.questions.text import EDGE, data, either, fold

Shape = Literal["after", "before", "between", "at", "around", "day", "unclear"]

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:(?:{'|'.join(WEEKDAYS)}),? )?(?:the )?(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|\d\d?/\d\d?/\d\d|(?<=on )\d\d?/\d\d?|(?:{_DAY} (?:of )?{MONTH}|{MONTH} {_DAY}(?![:\d]))(?:,? \d{{4}}(?! ?h))?)"
    rf"|{'|'.join(WEEKDAYS)}"
)
_HALF = r"[ap]\.m\.?|[ap]m|(?:in the|this|that|yesterday) (?:morning|afternoon|evening)|(?:at|last|that) night|tonight"
_MARKER = rf" ?(?:(?:o'? ?clock|uhr)(?: (?:{_HALF}))?|{_HALF})"
_COLONS = r"(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?(?![:.]?\d)"
_HOUR = rf"(?:[01]?\d|2[0-4])(?:\.[0-5]\d)?|{'|'.join(HOURS)}"
_TIME = (
    rf"{_COLONS}(?:{_MARKER}| ?(?:hours|hrs|h))?|(?:{_HOUR}){_MARKER}|(?:12 )?(?:noon|midday|midnight)"
    r"|(?:[01]\d|2[0-3])[0-5]\d ?(?:hours|hrs)|(?:[6-9]|[01]\d|2[0-3])h[0-5]\d"
)
_OFFSET_ZONE = r"(?:utc|gmt)(?: ?[+-](?:1[0-4]|0?\d)(?::?[0-5]\d)?)?|\+(?:0\d|1[0-4]):?[0-5]\d"
_PLAYER_BEFORE = re.compile(r"(?:offset|timecode|(?:video|player|playback) time|minute)(?: of)? $")
_PLAYER_AFTER = re.compile(
    r" ?(?:mark|elapsed|min(?:ute)?s?|(?:video|player|playback) time|(?:in|into|of) the (?:video|clip|file|recording)"
    rf"|in(?=\W*$)|from the (?:start|beginning)){EDGE}"
)
_SPOKEN = re.compile(rf"(?:half|quarter) (?:past|to) \w+(?:{_MARKER})?")
"""Left to the reader of offsets, which asks about it."""
_NEGATED = re.compile(rf"(?:{EDGE}(?:no|not|never)|n't) $")
_UNIT_S = {"hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Day:
    """As much of a date as was said."""

    dates: tuple[date, ...] | None = None
    months_and_days: tuple[tuple[int, int], ...] | None = None
    weekday: int | None = None

    def holds(self, day: date) -> bool:
        return (
            (self.dates is None or day in self.dates)
            and (self.months_and_days is None or (day.month, day.day) in self.months_and_days)
            and self.weekday in (None, day.weekday())
        )


@dataclass(frozen=True)
class Point:
    times: tuple[time, ...]
    """Two for "10:10", which may be morning or evening."""
    grain_s: int
    day: Day | None = None
    zone: timezone | str | None = None
    """An offset, or an abbreviation such as "cest"."""
    offset_s: float | None = None
    """What it would be as a place in the player, if it can be read so."""


@dataclass(frozen=True)
class Phrase:
    words: str
    place: tuple[int, int]
    """Where it stands in the question."""
    shape: Shape
    points: tuple[Point, ...]
    lasting_s: float | None = None


def phrases_in(question: str, abbreviations: Iterable[str], names: Iterable[str]) -> list[Phrase]:
    """In order. `abbreviations` are those of the footage's zones, and nothing within one of the `names` is a time."""
    text = fold(question)
    for name in sorted(map(fold, names), key=len, reverse=True):
        text = text.replace(name, "\0" * len(name))
    text = _SPOKEN.sub(lambda match: "\0" * len(match[0]), text)
    zones = "|".join([_OFFSET_ZONE, *sorted({name.lower() for name in abbreviations if name.isalpha()})])
    phrases: list[Phrase] = []
    for shape, pattern in _forms(zones):
        for match in pattern.finditer(text):
            if not (_PLAYER_BEFORE.search(text[: match.start()]) or _PLAYER_AFTER.match(text, match.end())):
                phrases += _phrase(shape, match, question, zones)
            text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
    return _joined(_dated(sorted(phrases, key=lambda phrase: phrase.place)), question)


@cache
def _forms(zones: str) -> list[tuple[Shape, re.Pattern[str]]]:
    """In order of precedence. The small words are the lists that offsets are read with."""
    forms: list[tuple[Shape, str]] = [
        ("between", r"{starting} {the}(?P<a>{point}),? {lasting} (?P<count>\d{{1,4}}|an?) ?(?P<unit>{unit})"),
        ("between", "{between} {the}(?P<a>{point}|{hour}) (?:{and_}|{to}) {the}(?P<b>{point})"),
        ("between", "(?:{starting} {the}|从)?(?P<a>{point}|{hour}) ?{to} ?{the}(?P<b>{point})"),
        ("after", "(?:at or )?{after} {the}(?P<a>{point})(?: onwards?| on(?! ?\\w))?"),
        ("after", "(?P<a>{point}){afterwards}"),
        ("before", "(?:{before}|by) {the}(?P<a>{point})"),
        ("before", "(?P<a>{point}){beforehand}"),
        ("around", "(?:at )?(?:around|about|roughly|approximately|near|circa|gegen|vers|~) ?(?P<a>{point})"),
        ("at", "(?:(?:{around}|um|a las|a) ?)?(?P<a>{point})"),
        ("between", "(?:{between}|{starting}) (?P<a>{date}) (?:{and_}|{to}) (?P<b>{date})"),
        ("after", "{after} (?P<a>{date})"),
        ("before", "{before} (?P<a>{date})"),
        ("day", r"(?:on |(?=\d{{4}}[-/.]))(?P<a>{date})"),
    ]
    parts = {name: either(lines) for name, lines in data("times").items()}
    parts |= {"hour": f"(?:{_HOUR})", "date": f"(?:{_DATE})", "unit": "|".join(parts[unit] for unit in _UNIT_S)}
    parts["point"] = (
        rf"(?:(?:on )?(?:{_DATE})(?:,? at |,? |t))?(?:{_TIME})(?: ?(?:{zones}){EDGE})?(?:,? (?:on )?(?:{_DATE}))?"
    )
    return [(shape, re.compile(rf"{EDGE}(?<!\d[:.])(?:{form.format(**parts)}){EDGE}")) for shape, form in forms]


def _phrase(shape: Shape, match: re.Match[str], question: str, zones: str) -> list[Phrase]:
    groups = match.groupdict()
    said = [groups[name] for name in ("a", "b") if name in groups]
    points = tuple(_point(text, zones) for text in said)
    if not re.search(_TIME, said[0]) and not points[0].day and points[-1].offset_s is not None:
        return []  # "from 10 to 1:30" counts seconds
    if len(points) == 2:
        first, last = points
        first = replace(first, zone=first.zone or last.zone)
        points = first, replace(last, zone=last.zone or first.zone)
    lasting_s = None
    if unit := groups.get("unit"):
        size_s = next(size for name, size in _UNIT_S.items() if re.fullmatch(either(data("times")[name]), unit))
        lasting_s = size_s * (int(match["count"]) if match["count"].isdecimal() else 1)
    if _NEGATED.search(match.string[: match.start()]):
        shape = "unclear"
    return [Phrase(question[match.start() : match.end()], match.span(), shape, points, lasting_s)]


def _point(text: str, zones: str) -> Point:
    day = None
    if dates := re.findall(rf"(?<![\d:.])(?:{_DATE})(?![\d:])", f"on {text}"):
        day = _day(" ".join(dates))  # "Tuesday at 22:10 on 3 March" has two parts
        for part in dates:
            text = text.replace(part, " ")
        if not re.search(_TIME, text):
            return Point((time(0),), 86400, day)
    zone: timezone | str | None = None
    if zoned := re.search(rf"(?<![a-z])(?:{zones})(?![a-z])", text):
        zone = offset_zone(zoned[0]) if re.fullmatch(_OFFSET_ZONE, zoned[0]) else zoned[0]
        text = text.replace(zoned[0], " ")
    if named := re.search("(?<!after)noon|midday|midnight", text):
        return Point((time(0 if named[0] == "midnight" else 12),), 3600, day, zone)

    spelt = re.search(rf"\b(?:{'|'.join(HOURS)})", text)
    digits = [str(HOURS.index(spelt[0]) + 1)] if spelt else re.findall(r"\d\d?", text)
    hour, minute, second = map(int, [*digits, "0", "0"][:3])
    if not 1 <= hour <= 12:
        hours = [hour % 24]
    elif re.search(r"p\.?m|afternoon|evening", text) or ("night" in text and 6 <= hour < 12):
        hours = [hour % 12 + 12]
    elif re.search(r"a\.?m|morning|night", text):
        hours = [hour % 12]
    else:
        hours = [hour] if digits[0].startswith("0") or re.search(r"\d ?(?:h|uhr)", text) else [hour, (hour + 12) % 24]
    is_bare = not day and not zone and re.fullmatch(_COLONS, text)
    offset_s = sum(int(field) * 60.0**power for power, field in enumerate(reversed(digits))) if is_bare else None
    return Point(tuple(time(each, minute, second) for each in hours), 60 ** (3 - len(digits)), day, zone, offset_s)


def _day(text: str) -> Day:
    weekday = next((number for number, name in enumerate(WEEKDAYS) if name in text), None)
    fields = re.findall(rf"\d+|\b{MONTH}\b", text)
    if len(fields) > 3:
        return Day(dates=())
    if len(fields) == 3:
        return Day(dates=tuple(dates_in(" ".join(fields))), weekday=weekday)
    if not fields:
        return Day(weekday=weekday)
    month = next((MONTHS.index(field[:3]) + 1 for field in fields if field.isalpha()), None)
    numbers = [int(field) for field in fields if field.isdecimal()]
    pairs = [(month, numbers[0])] if month else [(numbers[0], numbers[1]), (numbers[1], numbers[0])]
    return Day(months_and_days=tuple(pairs), weekday=weekday)


def _dated(phrases: list[Phrase]) -> list[Phrase]:
    """In "on 3 March, was there a fire after 22:10?" the date belongs to the time, and narrows nothing itself."""
    days = [phrase for phrase in phrases if phrase.shape == "day"]
    timed = [phrase for phrase in phrases if phrase.shape != "day"]
    if len(days) != 1 or not timed or any(point.day for phrase in timed for point in phrase.points):
        return phrases
    day = days[0].points[0].day
    return [
        replace(phrase, shape="unclear")
        if phrase.shape == "day"
        else replace(phrase, points=(replace(phrase.points[0], day=day, offset_s=None), *phrase.points[1:]))
        for phrase in phrases
    ]


def _joined(phrases: list[Phrase], question: str) -> list[Phrase]:
    """ "After 22:10 but before 22:20" is one range."""
    joined: list[Phrase] = []
    for phrase in phrases:
        last = joined[-1] if joined else None
        joint = fold(question[last.place[1] : phrase.place[0]]) if last else ""
        if last and (last.shape, phrase.shape) == ("after", "before") and re.fullmatch(",? (?:and |but )?", joint):
            place = last.place[0], phrase.place[1]
            joined[-1] = Phrase(question[slice(*place)], place, "between", last.points + phrase.points)
        else:
            joined.append(phrase)
    return joined
