"""A question in clauses, each with what it asks for."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from analysis.questions.intents import scores_of
from analysis.questions.keywords import keywords_in
from analysis.questions.lists import others_listed
from analysis.questions.marks import MARK, Marks
from analysis.questions.reading import ALARMS, HAZARDS, LIKELY, UNKNOWN, intents_of
from analysis.questions.sought import names_a_plate
from analysis.questions.text import fold, is_bare, only_points, says, words

_SENTENCE = re.compile(r"(?:[^.?!;。\n]|\.(?=\S)|(?<=\be\.g|\bi\.e)\.|(?<=\b(?:ex|in)cl)\.)+[.?!;。\n]*")
_LONGEST_ITEM = 5
"""Words. Anything longer is a request of its own, not an item in a list."""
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

    @property
    def only_tells(self) -> bool:
        """Whether it neither asks nor says where to look, as "reception called" does."""
        return not (self.intents or self.extends or says("directing", self.text))

    @property
    def extends(self) -> bool:
        """Whether it asks nothing of its own, and can only widen the rest, as "and the lobby?" does."""
        if self.dismissed or set(self.intents) - {"chat"}:
            return False
        return _is_request(self.text) or is_bare(self.text) or only_points(self.text) or says("also", self.text)


def clauses_of(text: str, marks: Marks, can_match: bool) -> list[Clause]:
    """Every part of the question, in order. Those that only give context have no intents."""
    clauses = split(text, marks)
    worded = [clause for clause in clauses if is_worded(clause.text, can_match)]
    if not all(clause.dismissed for clause in worded[:-1]):
        worded[1:] = [clause for clause in worded[1:] if not _only_verifies(clause, marks)]
    _read(worded, marks, can_match)
    if not any(clause.is_understood for clause in clauses):
        _revive(clauses, marks)
    _drop_context(worded, marks)
    return [each for clause in clauses for each in (clause, *_listed_in(clause, marks))]


def split(text: str, marks: Marks) -> list[Clause]:
    """Not yet read. A semicolon ends a clause, but not its sentence."""
    clauses: list[Clause] = []
    number = 0
    for sentence in _SENTENCE.findall(text):
        first = len(clauses)
        for part in _parts(sentence, marks):
            lead_up = " ".join(clause.text for clause in clauses[first:] if not clause.dismissed)
            clauses.append(Clause(part, number, _is_dismissed(part, lead_up, sentence)))
        number += not sentence.endswith(";")
    for before, clause in pairwise(clauses):
        before.dismissed &= not says("pursuit", clause.text)
    return clauses


def is_worded(text: str, can_match: bool) -> bool:
    """Whether it has words that could ask for something."""
    return not (is_bare(text) or only_points(text)) or (can_match and _seeks_someone(text))


def _read(clauses: list[Clause], marks: Marks, can_match: bool) -> None:
    readable = [marks.readable(clause.text) for clause in clauses]
    scored = scores_of(readable)
    for clause, plain, scores in zip(clauses, readable, scored, strict=True):
        clause.intents = intents_of(plain, scores, alone=len(clauses) == 1, can_match=can_match)
    understood = [clause for clause in clauses if clause.is_understood]
    stated = {intent for clause in understood if not _is_request(clause.text) for intent in clause.intents}
    may_clear = any({*HAZARDS} & set(clause.intents) for clause in understood)
    for clause, scores in zip(clauses, scored, strict=True):
        if may_clear and not clause.intents and _is_request(clause.text) and scores["aside"] < LIKELY:
            clause.intents = [UNKNOWN]  # "Any fire? Rats?"
        leaning = next(intent for intent in scores if intent != "aside")
        if clause.intents == [UNKNOWN] and leaning in stated:
            clause.intents = [leaning]  # "The limit is 40. Did we go over?"


def _drop_context(clauses: list[Clause], marks: Marks) -> None:
    understood = [clause for clause in clauses if clause.is_understood]
    requests = [clause for clause in understood if _is_request(clause.text)]
    requests = requests or [clause for clause in understood if {"plates", "match", "gait"} & set(clause.intents)]
    about_hazards = any({*ALARMS} & set(clause.intents) for clause in requests)
    for clause in clauses:
        beside = bool(requests) and clause not in requests
        if clause.dismissed or (beside and _is_background(clause, marks.readable(clause.text), about_hazards)):
            clause.intents = []
    for before, clause in pairwise(clauses):
        if "match" in before.intents and _only_says_where(clause, marks):
            clause.intents = []


def _listed_in(clause: Clause, marks: Marks) -> list[Clause]:
    listed = others_listed(clause.text, clause.intents, marks)
    return [Clause(piece, clause.sentence, intents=[intent]) for piece, intent in listed]


def _revive(clauses: list[Clause], marks: Marks) -> None:
    """Where nothing else is asked, what was set aside is the subject: "no fire at the dock, but in the lobby?"."""
    placed_elsewhere = any(marks.within(clause.text) for clause in clauses if not clause.dismissed)
    for clause in clauses:
        if clause.dismissed and (keywords_in(marks.readable(clause.text)) or clause.intents == ["chat"]):
            clause.dismissed = False
            clause.intents += ["open"] * says("besides", clause.text)
            clause.text = re.sub(MARK, "", clause.text) if placed_elsewhere else clause.text


def _seeks_someone(text: str) -> bool:
    """As "is she in the lobby?" does, though its words are all small."""
    return says("pronoun", words("pointer").sub("", fold(text))) and bool(re.search(MARK, text))


def _only_verifies(clause: Clause, marks: Marks) -> bool:
    return says("verification", clause.text) and not keywords_in(marks.readable(clause.text))


def _parts(sentence: str, marks: Marks) -> list[str]:
    """Cut at commas and conjunctions, but only where a request of its own begins: "black and white" stays whole."""
    conjunction = words("conjunction").pattern
    cuts = re.finditer(rf"(?:[,:、—]|\s[-–+&/]+\s|{conjunction})(?:\s*{conjunction})?", fold(sentence))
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
    if words("or_not").match(fold(f"{joint} {piece}")):
        return False
    if any(says(kind, part) for kind in ("dismissal", "denial") for part in (piece, previous)):
        listed = fold(joint) in ("or", "或", "、") and len(piece.split()) <= 2
        return not listed or _begins_a_request(piece)
    if _begins_a_request(piece) or (joint in (":", "-") and only_points(previous)):
        return True
    if fold(joint) == ", and" and len(piece.split()) > _LONGEST_ITEM and all(map(marks.within, (piece, previous))):
        return True
    return all(marks.within(part) and keywords_in(marks.readable(part)) for part in (piece, previous))


def _begins_a_request(text: str) -> bool:
    return bool(words("opener").match(fold(text).lstrip("¿")) or re.search("[吗呢]|有没有|是否|多少", text))


def _is_request(text: str) -> bool:
    return text.endswith("?") or _begins_a_request(text)


def _is_background(clause: Clause, plain: str, about_hazards: bool) -> bool:
    """A statement beside a request. One that names a hazard is checked all the same, unless it is only the reason
    for a request that clears nothing: "We were burgled. Read the plates."."""
    if _is_request(clause.text) or (says("wish", clause.text) and UNKNOWN not in clause.intents):
        return False
    if about_hazards and says("also", clause.text) and {*ALARMS} & set(clause.intents):
        return False
    if not about_hazards and {*ALARMS} >= set(clause.intents) and says("history", plain):
        return True
    return not (keywords_in(plain) or names_a_plate(plain, least_chars=3) or {*HAZARDS, "match"} & set(clause.intents))


def _only_says_where(clause: Clause, marks: Marks) -> bool:
    """As "did it pass the gate?" does, after a sentence about a picture."""
    loose = set(clause.intents) <= {UNKNOWN, "event", "moment", "objects", "match"}
    return loose and says("pronoun", clause.text) and not keywords_in(marks.readable(clause.text))


def _is_dismissed(part: str, lead_up: str, sentence: str) -> bool:
    """In "make sure that there is no fire, no smoke", the lead-up makes the denial a request."""
    if says("doubt", part) or (says("besides", part) and says("also", sentence)):
        return False
    if found := words("dismissal").search(fold(part)):
        # "Did the guard ignore a fight?" sets nothing aside.
        return not _is_request(part) or is_bare(words("courtesy").sub("", fold(part)[: found.start()]))
    return says("denial", part) and not (part.endswith("?") or says("tag", sentence) or says("negative", lead_up))
