"""Numbers in digits or in words."""

import re

from analysis.questions.text import data

_WORDS = {word: int(value) for value, spellings in data("numbers")["cardinal"].items() for word in spellings.split()}
ORDINALS = {word: int(value) for value, spellings in data("numbers")["ordinal"].items() for word in spellings.split()}
_HAN = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2, "兩": 2}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_TENS = "|".join(word for word, value in _WORDS.items() if value >= 20 and value % 10 == 0)
_SPELT = f"(?<![a-z])(?:(?:{_TENS})[- ](?:y |et )?)?(?:{_WORD})(?![a-z])"

NUMBER = rf"(?:\d{{1,6}}(?:[.,]\d{{1,3}})?|{_SPELT}|[{''.join(_HAN)}十百]{{1,5}})"


def value_of(number: str) -> float:
    """Of folded text that matches NUMBER."""
    if number[0].isdecimal():
        return float(re.sub(r",(?=\d{3}$)", "", number).replace(",", "."))
    if number[0] not in [*_HAN, "十", "百"]:
        return sum(_WORDS.get(word, 0) for word in re.split("[- ]", number))
    total = digit = 0
    for character in number:
        if character in _HAN:
            digit = _HAN[character]
        else:
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
    return total + digit
