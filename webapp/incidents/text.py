"""What users type."""

import re
import unicodedata
from collections.abc import Iterable

SOME_TEXT = r"\S"


def runs_leftwards(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def split_at_leftward(text: str, names: Iterable[str]) -> list[str]:
    """Each second part is a right-to-left name. Unless isolated, it turns the times beside it round."""
    leftward = sorted(set(filter(runs_leftwards, names)), key=len, reverse=True)
    return re.split(f"({'|'.join(map(re.escape, leftward))})", text) if leftward else [text]
