"""How hurried people type."""

import re
from random import Random

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_WORD = re.compile(r"\{\w+\}|\[[^\]]*\]|[A-Za-z']+")
_SHORT = {
    "please": "pls",
    "you": "u",
    "anyone": "any1",
    "someone": "some1",
    "people": "ppl",
    "video": "vid",
    "something": "smth",
    "anything": "anythin",
    "are": "r",
    "with": "w/",
    "picture": "pic",
    "the": "teh",
    "through": "thru",
}


def mistyped(text: str, rng: Random) -> str:
    """Slips and short forms. Slots and the text of a search are left alone."""
    slips, shortens = rng.random() < 0.14, rng.random() < 0.08

    def retype(found: re.Match[str]) -> str:
        word = found[0]
        if word[0] in "{[":
            return word
        if shortens and rng.random() < 0.6:
            word = _SHORT.get(word.lower(), word.replace("'", ""))
        return _slip(word, rng) if slips and len(word) > 4 and rng.random() < 0.25 else word

    return _WORD.sub(retype, text) if slips or shortens else text


def _slip(word: str, rng: Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    row = next((row for row in _ROWS if word[at] in row), word[at])
    beside = row[max(0, row.index(word[at]) - 1)]
    middle = rng.choice([word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2], beside + word[at + 1]])
    return word[:at] + middle + word[at + 2 :]


def recased(text: str, rng: Random) -> str:
    text = " ".join(text.split())
    roll = rng.random()
    if roll < 0.18:
        text = text.lower()
    elif roll < 0.195:
        text = text.upper()
    roll = rng.random()
    if roll < 0.18:
        return text.rstrip("?.") or text
    return text + rng.choice(["?", "??", "!"]) if roll < 0.21 and text.endswith("?") else text
