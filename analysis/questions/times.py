"""Times in a question. Wording that is not recognised narrows nothing, so the whole file is checked."""

import re
from collections.abc import Callable
from functools import cache

from analysis.questions.marks import Marks, Stretch
from analysis.questions.numbers import NUMBER, ORDINALS, value_of
from analysis.questions.text import EDGE, data, either, rewrite, says

AROUND_S = 5.0
"""How far a single moment reaches each way. One given in whole minutes reaches six times as far."""
_UNIT_S = {"hour": 3600, "minute": 60, "second": 1}
_WORDS = {name: either(lines) for name, lines in data("times").items()}
_UNIT = f"(?:{'|'.join(_WORDS[unit] for unit in _UNIT_S)})(?![a-zа-я])"
_COLONS = r"\d{1,3}(?::[0-5]\d){1,2}(?:\.\d{1,3})?"
_PART = rf"{NUMBER}[ -]?(?:e |th |st |nd |rd |\. |个)?{_UNIT}"
_HALF = rf"(?:half an? |half[- ]|半个?|medio |media |une demi-|halben? ){_UNIT}"
_AMOUNT = (
    rf"(?:{_COLONS}(?: ?{_UNIT})?|{_HALF}|(?:(?:an? )?{_UNIT}|{_PART})(?: and a half|半)"
    rf"|{_PART}(?:(?: | and )?{_PART}){{0,2}}(?: ?[0-5]\d(?![\d:]))?|an? {_UNIT}|{_UNIT} {NUMBER})"
)
_Reader = Callable[[re.Match[str], str], Stretch | None]


def lift_times(text: str, marks: Marks) -> str:
    for pattern, read in _forms():

        def lift(match: re.Match[str], typed: str, read: _Reader = read) -> str | None:
            stretch = read(match, typed)
            if stretch and not stretch.wall_clock and _is_misread(stretch, match):
                stretch = Stretch(typed)
            return marks.add(stretch) if stretch else None

        text = rewrite(pattern, text, lift)
    return text


def _is_misread(stretch: Stretch, match: re.Match[str]) -> bool:
    """Whether the words beside it change its meaning: "before the last minute", "from the alarm to 1:30"."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if re.search(rf"\d\.[0-5]\d ?{_WORDS['minute']}{EDGE}", match[0]):  # "2.30 min" may mean 2:30
        return True
    return any(
        re.search(f"{EDGE}{_WORDS[f'{kind}_before']} ?$", before)
        or re.match(f" ?{_WORDS[f'{kind}_after']}{EDGE}", after)
        for kind in (("qualifier",) if stretch.at_s is None else ("qualifier", "reach"))
    )


@cache
def _forms() -> list[tuple[re.Pattern[str], _Reader]]:
    """In order of precedence. `{name}` is a list from times.toml."""
    forms: list[tuple[str, _Reader]] = [
        ("{time_of_day}", lambda _, typed: Stretch(typed, wall_clock=True)),
        ("{just_in_time}", lambda _, typed: Stretch(typed)),
        ("(?:{starting} {the}|从第?)(?P<a>{amount}){mark},? ?{lasting} ?(?P<b>{amount})", _lasting),
        ("{between} {the}(?P<a>{point}){mark} (?:{and_}|{to}) {the}(?P<b>{point}){mark}", _range),
        ("(?:{starting} {the}|从)?第?(?P<a>{point}){mark} ?{to} ?{the}第?(?P<b>{point}){mark}", _range),
        ("第?(?P<a>{point})[和与]第?(?P<b>{point})之间", _range),
        ("{past_the_first} (?P<a>{amount}|{unit})|(?:{between} {the})?(?P<b>{amount}){mark} ?{to_the_end}", _after),
        ("{during}(?:{first_half}|(?P<late>{second_half}))", _half),
        ("{during}(?:{first}|(?P<late>{last})) ?(?P<a>{amount}|{unit}){not_relative}", _end),
        ("{during}(?P<a>{number}) (?:{first}|(?P<late>{last})) (?P<b>{unit}){not_relative}", _end),
        ("{during}(?P<a>{ordinal}) (?P<b>{minute})|第(?P<c>{number})分钟(?![之以]?[前后])", _nth_minute),
        ("{after} {the}(?P<a>{amount}){mark}(?: onwards?| on)?|第?(?P<b>{amount}){afterwards}", _after),
        ("{before} {the}(?P<a>{amount}){mark}|第?(?P<b>{amount}){beforehand}", _before),
        ("{around} ?{the}(?P<a>{amount}){mark}{not_relative}|第?(?P<b>{amount}|{colons}){thereabouts}", _around),
        ("(?P<a>{colons})", _around),
    ]
    parts = {"amount": _AMOUNT, "point": f"(?:{_AMOUNT}|{NUMBER})", "unit": _UNIT, "number": NUMBER, "colons": _COLONS}
    parts |= _WORDS | {"ordinal": f"(?:{'|'.join(ORDINALS)})"}
    return [(re.compile(rf"{EDGE}(?<!\d[:.])(?:{form.format(**parts)}){EDGE}(?!:\d)"), read) for form, read in forms]


def _unit_s(amount: str) -> list[int]:
    """The size of each unit named, in order."""
    named = re.findall(f"(?<![a-zа-я]){_UNIT}", re.sub(r"(?<=\d)(?:th|st|nd|rd|e) ", " ", amount))
    return [size for word in named for unit, size in _UNIT_S.items() if re.fullmatch(_WORDS[unit], word)]


def _seconds(amount: str, default_unit_s: int = 1) -> float:
    if colons := re.match(_COLONS, amount):
        return sum(float(field) * 60.0**power for power, field in enumerate(reversed(colons[0].split(":"))))
    units = _unit_s(amount) or [default_unit_s]
    if re.fullmatch(_HALF, amount):
        return units[0] / 2
    counts = [value_of(number) for number in re.findall(NUMBER, amount)] or [1]
    total = sum(count * size for count, size in zip(counts, [*units, units[-1] / 60], strict=False))
    return total + (units[0] / 2 if amount.endswith(("a half", "半")) else 0)


def _could_be_wall_clock(match: re.Match[str]) -> bool:
    """1:30 is a place in the video. 14:30 could be either, unless the question says which."""
    hours = [int(hour) for hour in re.findall(r"(?<![\d:])(\d{1,3}):\d\d", match[0])]
    return bool(hours) and all(6 <= hour <= 24 for hour in hours) and not says("offset", match.string)


def _range(match: re.Match[str], typed: str) -> Stretch | None:
    first, second = match["a"], match["b"]
    if first.isalpha() and match.string[match.end("a")] == "-":  # "twenty-five seconds"
        return None
    bare = not _unit_s(first) and not _unit_s(second) and ":" not in first + second
    if bare and (match.start("a") == match.start() or re.match(r" ?\w", match.string[match.end() :])):
        return None
    start_s = _seconds(first, (_unit_s(second) or [1])[0])
    end_s = _seconds(second, (_unit_s(first) or [1])[0])
    if start_s > end_s and not _unit_s(first):  # "from 30 to 2 minutes"
        start_s = _seconds(first)
    wall_clock = _could_be_wall_clock(match) or (bare and 0 < start_s <= 24 and end_s <= 24)
    if start_s == end_s:
        return _moment(typed, start_s, AROUND_S, wall_clock)
    return Stretch(typed, min(start_s, end_s), max(start_s, end_s), wall_clock=wall_clock)


def _lasting(match: re.Match[str], typed: str) -> Stretch:
    start_s = _seconds(match["a"])
    return Stretch(typed, start_s, start_s + _seconds(match["b"]), wall_clock=_could_be_wall_clock(match))


def _half(match: re.Match[str], typed: str) -> Stretch:
    return Stretch(typed, 0.5, 1, share=True) if match["late"] else Stretch(typed, 0, 0.5, share=True)


def _end(match: re.Match[str], typed: str) -> Stretch | None:
    amount = " ".join(filter(None, [match["a"], match.groupdict().get("b")]))
    if not (length_s := _seconds(amount)) or re.fullmatch(_WORDS["uncounted"], amount):
        return None
    return Stretch(typed, -length_s, elastic=True) if match["late"] else Stretch(typed, 0, length_s, elastic=True)


def _nth_minute(match: re.Match[str], typed: str) -> Stretch | None:
    nth = ORDINALS[match["a"]] if match["a"] else value_of(match["c"])
    return Stretch(typed, 60 * (nth - 1), 60 * nth, elastic=True) if nth >= 1 else None


def _after(match: re.Match[str], typed: str) -> Stretch:
    return Stretch(typed, _seconds(match["a"] or match["b"]), wall_clock=_could_be_wall_clock(match))


def _before(match: re.Match[str], typed: str) -> Stretch | None:
    end_s = _seconds(match["a"] or match["b"])
    return Stretch(typed, 0, end_s, elastic=True, wall_clock=_could_be_wall_clock(match)) if end_s else None


def _around(match: re.Match[str], typed: str) -> Stretch | None:
    amount = match["a"] or match["b"]
    if re.search(f"{EDGE}{_WORDS['lasting']} $", match.string[: match.start()]):
        return None
    at_s, reach_s = _seconds(amount), AROUND_S * (6 if min(_unit_s(amount), default=1) > 1 and ":" not in amount else 1)
    return _moment(typed, at_s, reach_s, _could_be_wall_clock(match))


def _moment(typed: str, at_s: float, reach_s: float, wall_clock: bool) -> Stretch:
    return Stretch(typed, max(0, at_s - reach_s), at_s + reach_s, elastic=True, wall_clock=wall_clock, at_s=at_s)
