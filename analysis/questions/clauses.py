"""A question in clauses, each with what it asks for."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from analysis.questions.intents import scores_of
from analysis.questions.keywords import keywords_in
from analysis.questions.marks import MARK, Marks
from analysis.questions.reading import HAZARDS, UNKNOWN, intents_of
from analysis.questions.text import fold, says, words

_SENTENCE = re.compile(r"(?:[^.?!;。\n]|\.(?=\S))+[.?!;。\n]*")
_OPENING_CHARS = 200
"""Enough of a clause to tell where it ends."""


@dataclass(eq=False)
class Clause:
    text: str
    """With marks for files and times."""
    sentence: int
    dismissed: bool = False
    """It sets its subject aside, as "never mind the smoke" does."""
    intents: list[str] = field(default_factory=list)

    @property
    def is_understood(self) -> bool:
        return not self.dismissed and bool(set(self.intents) - {"chat", UNKNOWN})


def clauses_of(text: str, marks: Marks, can_match: bool) -> list[Clause]:
    """Every part of the question, in order. Those that only give context have no intents."""
    clauses: list[Clause] = []
    for number, sentence in enumerate(_SENTENCE.findall(text)):
        for part in _parts(sentence, marks):
            lead_up = " ".join(clause.text for clause in clauses if clause.sentence == number and not clause.dismissed)
            clauses.append(Clause(part, number, _is_dismissed(part, lead_up, sentence)))

    worded = [clause for clause in clauses if not is_bare(clause.text)]
    worded[1:] = [clause for clause in worded[1:] if not _only_verifies(clause, marks)]
    readable = [marks.readable(clause.text) for clause in worded]
    for clause, plain, scores in zip(worded, readable, scores_of(readable), strict=True):
        clause.intents = intents_of(plain, scores, alone=len(worded) == 1, can_match=can_match)

    if not any(clause.is_understood for clause in clauses):
        _revive(clauses, marks)
    asked = any(clause.is_understood and _asks(clause.text) for clause in clauses)
    for clause, plain in zip(worded, readable, strict=True):
        if clause.dismissed or (asked and _is_background(clause, plain)):
            clause.intents = []
    for before, clause in pairwise(worded):
        if "match" in before.intents and _only_says_where(clause, marks):
            clause.intents = []
    return clauses


def _revive(clauses: list[Clause], marks: Marks) -> None:
    """Where nothing else is asked, what was set aside is the subject: "no fire at the dock, but in the lobby?"."""
    placed_elsewhere = any(marks.within(clause.text) for clause in clauses if not clause.dismissed)
    for clause in clauses:
        if clause.dismissed and keywords_in(marks.readable(clause.text)):
            clause.dismissed = False
            clause.text = re.sub(MARK, "", clause.text) if placed_elsewhere else clause.text


def _only_verifies(clause: Clause, marks: Marks) -> bool:
    return says("verification", clause.text) and not keywords_in(marks.readable(clause.text))


def is_bare(text: str) -> bool:
    """Whether it holds nothing but files, times and small words, as "and in the lobby?" does."""
    return not re.search(r"\w", words("filler").sub("", fold(text)))


def _parts(sentence: str, marks: Marks) -> list[str]:
    """Cut at commas and conjunctions, but only where a request of its own begins: "black and white" stays whole."""
    conjunction = words("conjunction").pattern
    cuts = re.finditer(rf"(?:[,:、—]|\s[-–]+\s|{conjunction})(?:\s*{conjunction})?", fold(sentence))
    parts: list[str] = []
    for (joint, start), (end, _) in pairwise([(0, 0), *(cut.span() for cut in cuts), (len(sentence), 0)]):
        piece = sentence[start:end]
        if not parts or _stands_alone(
            piece.strip(), parts[-1].strip()[:_OPENING_CHARS], sentence[joint:start].strip(), marks
        ):
            parts.append(piece)
        else:
            parts[-1] += sentence[joint:end]
    return [part.strip() for part in parts if re.search(rf"\w|{MARK}", part)]


def _stands_alone(piece: str, previous: str, joint: str, marks: Marks) -> bool:
    if any(says(kind, part) for kind in ("dismissal", "denial") for part in (piece, previous)):
        listed = fold(joint) in ("or", "或", "、") and len(piece.split()) <= 2
        return not listed or _begins_a_request(piece)
    if _begins_a_request(piece):
        return True
    return all(marks.within(part) and keywords_in(marks.readable(part)) for part in (piece, previous))


def _begins_a_request(text: str) -> bool:
    return bool(words("opener").match(fold(text).lstrip("¿")) or re.search("[吗呢]|有没有|是否|多少", text))


def _asks(text: str) -> bool:
    return text.endswith("?") or _begins_a_request(text)


def _is_background(clause: Clause, plain: str) -> bool:
    """A statement beside a question. One that names a hazard is checked all the same."""
    wishes = says("wish", clause.text) and UNKNOWN not in clause.intents
    return not (_asks(clause.text) or keywords_in(plain) or wishes or {*HAZARDS, "match"} & set(clause.intents))


def _only_says_where(clause: Clause, marks: Marks) -> bool:
    """As "did it pass the gate?" does, after a sentence about a picture."""
    loose = set(clause.intents) <= {UNKNOWN, "event", "moment", "objects", "match"}
    return loose and says("pronoun", clause.text) and not keywords_in(marks.readable(clause.text))


def _is_dismissed(part: str, lead_up: str, sentence: str) -> bool:
    """In "make sure that there is no fire, no smoke", the lead-up makes the denial a request."""
    if says("doubt", part):
        return False
    questioned = part.endswith("?") or says("tag", sentence) or says("negative", lead_up)
    return says("dismissal", part) or (says("denial", part) and not questioned)
