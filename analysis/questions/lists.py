"""The other things that a clause lists beside a known hazard, as in "any fire or rats?"."""

import re

from analysis.questions.intents import scores_of
from analysis.questions.keywords import keywords_in
from analysis.questions.marks import Marks
from analysis.questions.reading import ALARMS, HAZARDS, LIKELY, PLAUSIBLE, UNKNOWN
from analysis.questions.sought import phrase_in
from analysis.questions.text import fold, is_bare, says, words

_ITEM = re.compile(r"(?:[^\s\u3400-\u9fff]+ ?|[\u3400-\u9fff]{1,2}){1,3}")
"""A list's items are short. Longer pieces mostly tell a story: "did she get out of bed and fall?"."""
_ITEM_CHARS = 40


def others_listed(text: str, intents: list[str], marks: Marks) -> list[tuple[str, str]]:
    """Each piece of the clause that `intents` would leave unchecked, with what it asks for."""
    pieces = _pieces(text) if {*HAZARDS} & set(intents) else []
    if len(pieces) < 2:
        return []
    unnamed = [piece for piece in pieces if not keywords_in(marks.readable(piece)) and not _only_says_who(piece)]
    is_list = (len(pieces) > 2 or says("list_joint", text)) and not says("contrast", text)
    found = []
    for piece, scores in zip(unnamed, scores_of([marks.readable(piece) for piece in unnamed]), strict=True):
        best, score = next(iter(scores.items()))
        if best in (*intents, "aside") and score >= LIKELY:
            continue
        if best in (*ALARMS, "count") and score >= LIKELY:
            found.append((piece, best))
        elif is_list and (_is_item(piece) or (best in ALARMS and best not in intents and score >= PLAUSIBLE)):
            found.append((piece, UNKNOWN))
    return found


def _pieces(text: str) -> list[str]:
    joints = list(re.finditer(f"(?:, ?)?{words('list_joint').pattern}|,", fold(text)))
    starts, ends = [0, *(found.end() for found in joints)], [*(found.start() for found in joints), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _only_says_who(piece: str) -> bool:
    return is_bare(words("determiner").sub("", words("person").sub("", fold(phrase_in(piece)))))


def _is_item(piece: str) -> bool:
    phrase = phrase_in(piece)
    return len(phrase) <= _ITEM_CHARS and bool(_ITEM.fullmatch(phrase))
