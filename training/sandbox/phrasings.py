"""The wording in `data/`. Each line is a family, and belongs to one split.

In a line, `(a|b)` is a choice, `{name}` is a word from words.toml or a value that the caller binds, and `[...]` is
the text that a search is given. `@` is where the camera and time go; without it they go last, and after a leading
`~` they stay outside the sentence. `{here}` is the camera as a noun.
"""

import re
import tomllib
import zlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from typing import Literal

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")
DATA = Path(__file__).parent / "data"
TRAIN_ONLY = "# train only"
"""Lines below this one were written against a policy's errors, so none is held out."""

_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def families(name: str, split: Split) -> tuple[str, ...]:
    """`name` is a file in `data/`. A line's split follows from its text, so adding lines moves no other."""
    shared, _, extra = (DATA / f"{name}.txt").read_text(encoding="utf-8").partition(TRAIN_ONLY)
    held_out: dict[int, Split] = {0: "test", 1: "validation"}
    own = [line for line in _lines(shared) if held_out.get(zlib.crc32(line.encode()) % 10, "train") == split]
    return tuple(own + _lines(extra) if split == "train" else own)


@cache
def _deck(name: str, split: Split) -> tuple[str, ...]:
    """Training draws a line more often the more choices it has. Held-out lines count alike."""
    lines = families(name, split)
    return tuple(line for line in lines for _ in range(1 + line.count("|") // 2)) if split == "train" else lines


@cache
def words() -> dict[str, list[str]]:
    lists = tomllib.loads((DATA / "words.toml").read_text(encoding="utf-8"))
    return {name: re.split(r" *(?:\|(?![^()\n]*\))|\n) *", text.strip()) for name, text in lists.items()}


def is_held_out(text: str, name: str, split: Split) -> bool:
    """Two families can meet in one sentence, which then belongs to the later split. Only its letters count."""
    later = SPLITS[SPLITS.index(split) + 1 :]
    return any(_sentences(name, other).fullmatch(re.sub(r"[\W_]", "", text).lower()) for other in later)


@cache
def _sentences(name: str, split: Split) -> re.Pattern[str]:
    return re.compile("|".join(map(_pattern, families(name, split))))


def _pattern(line: str) -> str:
    def piece(found: re.Match[str]) -> str:
        if found[1]:
            return f"(?:{'|'.join(map(_pattern, words().get(found[1], [found[1]])))})"
        return found[0] if found[0][0] in "(|)" else re.sub(r"[\W_]", "", found[0]).lower()

    bracketed = re.sub(r"\(([^()|]*)\)", r"\1", line)
    return re.sub(r"\{(\w+)\}|[(|)]|[^{(|)]+", piece, bracketed)


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@dataclass
class Writer:
    """Draws wording from one split, and notes the families that it used."""

    split: Split
    rng: Random
    used: list[str] = field(default_factory=list)

    def line(self, name: str) -> str:
        while True:
            family = self.rng.choice(_deck(name, self.split))
            if not is_held_out(text := self.expand(family), name, self.split):
                self.used.append(family)
                return text

    def expand(self, text: str) -> str:
        """Slots that words.toml lacks are left for the caller."""
        before = None
        while text != before:
            before = text
            text = _CHOICE.sub(lambda found: self.rng.choice(found[1].split("|")), text)
            text = _SLOT.sub(lambda found: self.rng.choice(words().get(found[1], [found[0]])), text)
        return text

    def chance(self, share: float) -> bool:
        return self.rng.random() < share
