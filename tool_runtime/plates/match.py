"""Whether a plate that was read is the one that was asked for."""

import re
from enum import Enum

from rapidfuzz.distance import OSA

from tool_runtime.plates.text import key_of

LOOK_ALIKES = ("0DQ", "0U", "0C", "1IL", "1T", "17", "2Z", "5S", "6G", "8B", "38", "4A", "HMNW", "UV", "VY", "EF", "KX")
LEAST_FOR_LOOK_ALIKE = 4
LEAST_FOR_ANY_SLIP = 6
"""With fewer known characters than these, a near match would fit too many plates."""
MOST_LOOK_ALIKES = 2


class Match(Enum):
    EXACT = "an exact match"
    PARTIAL = "a partial match"
    NEAR = "only a near match"


def pattern_of(asked: str) -> str:
    """`?` and `_` stand for one unknown character, `*` and `...` for any number."""
    marked = re.sub(r"\.{2,}|…", "*", asked).replace("_", "?")
    pattern = "".join(part if part in ("?", "*") else key_of(part) for part in re.split(r"([?*])", marked))
    return re.sub(r"\*+", "*", pattern)


def match_of(asked: str, text: str) -> Match | None:
    pattern, key = pattern_of(asked), key_of(text)
    if pattern == key:
        return Match.EXACT
    if _holds(key, pattern):
        return Match.PARTIAL
    return Match.NEAR if _is_near(pattern, key) else None


def _holds(key: str, pattern: str) -> bool:
    return re.search(pattern.replace("?", ".").replace("*", ".*"), key) is not None


def _is_near(pattern: str, key: str) -> bool:
    known = [place for place, character in enumerate(pattern) if character not in "?*"]
    if len(known) < LEAST_FOR_LOOK_ALIKE:
        return False
    if len(known) < LEAST_FOR_ANY_SLIP:
        return any(_holds(key, _with(pattern, place, _alike(pattern[place]))) for place in known)
    if OSA.distance(pattern, key) == 1 or any(_holds(key, _with(pattern, place, "?")) for place in known):
        return True
    if len(pattern) != len(key):
        return False
    slips = [got in _alike(wanted) for wanted, got in zip(pattern, key, strict=True) if wanted not in (got, "?")]
    return len(slips) <= MOST_LOOK_ALIKES and all(slips)


def _alike(character: str) -> str:
    """As a class in a regular expression."""
    return f"[{character}{''.join(group for group in LOOK_ALIKES if character in group)}]"


def _with(pattern: str, place: int, replacement: str) -> str:
    return pattern[:place] + replacement + pattern[place + 1 :]
