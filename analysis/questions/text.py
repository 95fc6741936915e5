"""Matching words in any script, and the word lists in `data`."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from analysis.questions.marks import MARK

LETTER = "[a-z0-9ßа-яё]"
EDGE = f"(?:(?<!{LETTER})|(?!{LETTER}))"
"""Like a word boundary, but anywhere will do in scripts that are written without spaces."""


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((files("analysis.questions") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def fold(text: str) -> str:
    """Lower case, without Latin accents, and of the same length, so that a match's offsets hold for `text`."""
    return "".join(map(_fold, text))


@lru_cache(maxsize=4096)
def _fold(character: str) -> str:
    if character in "’‘`":
        return "'"
    return (unicodedata.normalize("NFD", character) if character < "\u0250" else character)[0].lower()[0]


def either(lines: str) -> str:
    """One expression from alternatives that are spread over lines."""
    return f"(?:{'|'.join(filter(None, map(str.strip, lines.splitlines())))})"


@cache
def words(name: str) -> re.Pattern[str]:
    """A list from words.toml, to search folded text with."""
    return re.compile(EDGE + either(data("words")[name]) + EDGE)


def says(name: str, text: str) -> bool:
    return bool(words(name).search(fold(text)))


def is_bare(text: str) -> bool:
    """Whether it holds nothing but files, times and small words, as "and in the lobby?" does."""
    return not re.search(r"\w", words("filler").sub("", fold(text)))


def only_points(text: str) -> bool:
    """Whether it does no more than name a file or a time, as "pull up the lobby" does."""
    return bool(re.search(MARK, text)) and is_bare(words("pointer").sub("", fold(text)))


def rewrite(
    pattern: re.Pattern[str], text: str, replacement: Callable[[re.Match[str], str], str | None], folded: str = ""
) -> str:
    """Replace matches in the folded text. The callback also gets the words as typed, and may decline with None."""
    parts, position = [], 0
    for match in pattern.finditer(folded or fold(text)):
        if (new := replacement(match, text[match.start() : match.end()])) is not None:
            parts += [text[position : match.start()], new]
            position = match.end()
    return "".join([*parts, text[position:]])
