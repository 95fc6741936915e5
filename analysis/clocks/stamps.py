"""The start time and camera that a file's name gives. Where a date can be read in several ways, all are given."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from pathlib import PurePosixPath

YEARS = range(1990, 2100)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_GAP = "[-_./ 年月]"
_DATE = (
    rf"\d{{4}}{_GAP}(?:\d\d?|{MONTH}){_GAP}\d\d?日?|(?:\d\d?{_GAP}(?:\d\d?|{MONTH})|{MONTH}{_GAP}\d\d?,?){_GAP}\d{{4}}"
    rf"|\d{{8}}|\d\d{_GAP}\d\d{_GAP}\d\d|\d{{6}}(?=\D)"
)
_TIME = (
    r"(?:(?P<h>\d\d?)[-_.:h/時时](?P<m>\d\d)(?:[-_.:m/分](?P<s>\d\d)[s秒]?)?|(?P<hm>\d{4})(?P<cs>\d\d)?)"
    r"(?:(?<=\d{6})\d{3}|\.\d{3})?(?!\d)"
    r"(?:[ _]?(?P<half>[ap])m(?![a-z]))?"
    r"(?P<zone>(?:z|[ _-]?(?:utc|gmt))(?![a-z+-]\d|[a-z])|(?:[ _]?(?:utc|gmt))?\+\d\d:?\d\d(?!\d)|-\d\d:\d\d(?!\d)"
    r"|[ _]?(?:utc|gmt)[+-]\d\d?(?::?\d\d)?(?!\d))?"
)
_JOINT = r"(?:[-_ t/,.@]{0,3}| at )"
_STAMP = re.compile(rf"(?<!\d)(?P<date>{_DATE}){_JOINT}{_TIME}", re.IGNORECASE)
_EPOCH = re.compile(r"(?<![\da-z])(1\d{9})(?:\d{3}|\.\d+)?(?![\da-z])", re.IGNORECASE)
_NUMBERS_ONLY = re.compile(r"[\d\W_]*")


def starts_in(path: str) -> dict[datetime, str]:
    """Of a name with its folders, each with the order of its date. A time is naive unless the name gives its zone."""
    text = _without_suffix(path)
    stamps = _first_stamp(text.rpartition("/")[2]) or _first_stamp(text)
    return {moment: order for stamp in stamps for moment, order in _readings(stamp).items()}


def _first_stamp(text: str) -> list[re.Match[str]]:
    """Of readings that overlap, those with most digits: the channel in "ch01_01-02-2026_10.30.00" is no day."""
    found = [match for place in range(len(text)) if (match := _STAMP.match(text, place)) and _readings(match)]
    digits = {match: sum(map(str.isdecimal, match[0])) for match in found if match.start() < found[0].end()}
    return [match for match, count in digits.items() if count == max(digits.values())]


def epoch_in(name: str) -> datetime | None:
    """Seconds since 1970, which a serial number may only look like."""
    found = _EPOCH.search(_without_suffix(name))
    return datetime.fromtimestamp(int(found[1]), UTC) if found else None


def camera_in(path: str) -> str:
    """The nearest folder that is not a date, or else the name without its times.

    The outermost folder mostly holds a whole export, so it names only the files whose own names say nothing.
    """
    *folders, stem = _without_suffix(path).strip("/").split("/")
    names = [_timeless(part, dates_too=True) for part in (*reversed(folders[1:]), stem, *folders[:1])]
    return next(filter(None, names), _timeless(stem) or stem or path)


def _timeless(text: str, dates_too: bool = False) -> str:
    while stamps := _first_stamp(text):
        text = f"{text[: stamps[-1].start()]} {text[stamps[-1].end() :]}"
    text = _EPOCH.sub(" ", text)
    if dates_too and _NUMBERS_ONLY.fullmatch(text):
        return ""
    return " ".join(part for word in text.split() if (part := word.strip("-_.")))


def _without_suffix(path: str) -> str:
    path = unicodedata.normalize("NFKC", path)
    suffix = PurePosixPath(path).suffix
    return path if suffix[1:].isdecimal() else path.removesuffix(suffix)


def _readings(match: re.Match[str]) -> dict[datetime, str]:
    hour, minute = (int(match["h"]), int(match["m"])) if match["h"] else divmod(int(match["hm"]), 100)
    if match["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    try:
        moment = time(hour, minute, int(match["s"] or match["cs"] or 0), tzinfo=offset_zone(match["zone"] or ""))
    except ValueError:
        return {}
    return {datetime.combine(day, moment): order for day, order in dates_in(match["date"]).items()}


def offset_zone(text: str) -> timezone | None:
    """Of "Z", "UTC", "+01:00" or "GMT-5"."""
    if not text:
        return None
    found = re.search(r"([+-])(\d\d?):?(\d\d)?$", text)
    offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0)) if found else timedelta()
    return timezone(-offset if found and found[1] == "-" else offset)


def dates_in(text: str) -> dict[date, str]:
    """Each day that a written date could be, with the order of its fields, such as "dmy"."""
    days: dict[date, str] = {}
    for order, fields in _splits(re.findall(r"\d+|[a-z]+", text.lower())):
        year, month, day = (fields[order.index(letter)] for letter in "ymd")
        with suppress(ValueError):
            number = MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
            if len(year) in (2, 4) and len(day) <= 2:
                days.setdefault(date(int(year) + 2000 * (len(year) == 2), number, int(day)), order)
    return {day: days[day] for day in sorted(days) if day.year in YEARS}


def _splits(fields: list[str]) -> Iterator[tuple[str, list[str]]]:
    for order in ("ymd", "dmy", "mdy"):
        if len(fields) == 3:
            yield order, fields
        else:
            first = 4 if order == "ymd" and len(fields[0]) == 8 else 2
            yield order, [fields[0][:first], fields[0][first : first + 2], fields[0][first + 2 :]]
