"""Words that settle what is asked, and slips in typing them."""

import re
from functools import cache

from rapidfuzz.distance import OSA

from analysis.questions.text import EDGE, data, either, fold, rewrite, words


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {intent: re.compile(EDGE + either(lines) + EDGE) for intent, lines in data("keywords").items()}


def keywords_in(text: str) -> list[str]:
    """The intents that the text names outright, in its order."""
    folded = words("idiom").sub(" _ ", fold(text))
    found = {intent: match.start() for intent, pattern in _patterns().items() if (match := pattern.search(folded))}
    return sorted(found, key=found.__getitem__)


@cache
def vocabulary() -> frozenset[str]:
    """Words that are taken as typed."""
    return frozenset(re.findall("[a-z]+", fold(" ".join([*data("examples").values(), data("spelling")["real"]]))))


def respell(text: str) -> str:
    """Mend a word that is one slip away from a word that matters."""
    targets: list[str] = data("spelling")["targets"].split()

    def mend(match: re.Match[str], _: str) -> str | None:
        word = match[0]
        if word in vocabulary() or word in targets:
            return None
        near = (target for target in targets if target[0] == word[0] and OSA.distance(word, target) == 1)
        mended = next((target for target in near if len(word) > 3 or len(target) > 3), None)
        return mended if mended and not keywords_in(word) else None

    return rewrite(re.compile(f"{EDGE}[a-z]{{3,}}{EDGE}"), text, mend)
