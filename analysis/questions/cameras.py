"""Which files a question names: exactly, by part of the name, by number, or by another word for the place."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import PurePath

from rapidfuzz.distance import OSA

from analysis.questions.keywords import keywords_in, vocabulary
from analysis.questions.marks import Marks, Mention
from analysis.questions.numbers import NUMBER, ORDINALS, value_of
from analysis.questions.text import EDGE, data, either, fold, rewrite, says, words
from analysis.request import Looks

_OWN = "\0"
"""Stands for a letter of a word from a file's name. No question holds it."""
_ANY_FILE = re.compile(
    r"(?:[a-z0-9_а-я-]+|\w{1,4})\.(?:mp4|m4v|mov|avi|mkv|webm|mpe?g|wmv|flv|ts|dav|h26[45]|jpe?g|png|webp|heic|bmp)"
    + EDGE
)


@dataclass(frozen=True)
class _Name:
    """What a file's name says."""

    file: str
    terms: frozenset[str]
    numbers: frozenset[float]

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, file: str) -> "_Name":
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)", " ", _stem(file))
        stem = " ".join(re.findall(r"[^\W_]+", fold(spaced)))
        terms = _places_in(stem, 0, len(stem))
        rest = words("camera").sub(" ", _any_place().sub(" ", stem))
        terms |= {word for word in rest.split() if not word.isdecimal() and not words("unnaming").fullmatch(word)}
        numbers = re.findall(r"(?<=[^\d ] )\d+|^\d+(?= [^\d]|$)", stem)
        return cls(file, frozenset(terms), frozenset(map(float, numbers)))


def _stem(file: str) -> str:
    return PurePath(unicodedata.normalize("NFKC", file)).stem


@cache
def _places() -> dict[str, re.Pattern[str]]:
    lists = {place: lines for group in data("places").values() for place, lines in group.items()}
    return {place: re.compile(f"{EDGE}{either(lines)}s?{EDGE}") for place, lines in lists.items()}


@cache
def _any_place() -> re.Pattern[str]:
    return re.compile(f"{EDGE}(?:{'|'.join(pattern.pattern.removeprefix(EDGE) for pattern in _places().values())})")


def _places_in(text: str, start: int, end: int) -> set[str]:
    """A "car park" is no park."""
    spans = [(place, *hit.span()) for place, pattern in _places().items() for hit in pattern.finditer(text, start, end)]
    return {
        place
        for place, first, last in spans
        if not any(wide <= first and last <= far and far - wide > last - first for _, wide, far in spans)
    }


def terms_of(file: str) -> frozenset[str]:
    return _Name.of(file).terms


def is_reference(file: str) -> bool:
    """Whether its name says that it shows someone or something to look for, and no place."""
    terms = terms_of(file)
    kinds = ("reference", "portrait", "person", "vehicle")
    return not terms & _places().keys() and any(says(kind, " ".join(terms)) for kind in kinds)


def _are_samples(files: Sequence[str]) -> bool:
    return bool(files) and all(map(is_reference, files))


def lift_file_names(text: str, looks: Looks, marks: Marks) -> str:
    """Names that were typed in full. Longer ones go first, since one name may end in another."""

    def mention(typed: str, files: list[str]) -> str:
        picture = bool(files) and looks[files[0]].probe.kind == "picture"
        return marks.add(
            Mention(typed, tuple(files), "the photo" if picture else "the video", picture, sample=_are_samples(files))
        )

    spellings: dict[str, list[str]] = {}
    for file in looks:
        spellings.setdefault(fold(unicodedata.normalize("NFKC", file)), []).append(file)
        numbered_picture = looks[file].probe.kind == "picture" and re.fullmatch(r"\w+ \d+", _stem(file))
        if re.search(r"\w_\w", stem := fold(_stem(file))) or numbered_picture:
            spellings.setdefault(stem, []).append(file)
    typed_names = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    exact = re.compile(rf"(?:[\w.~-]*/)*{EDGE}(?<![_-])({typed_names}){EDGE}(?!_|\.[a-z]\w\w\b)")
    text = rewrite(exact, text, lambda match, typed: mention(typed, spellings[match[1]]))
    return rewrite(
        _ANY_FILE,
        text,
        lambda match, typed: mention(typed, [file for file in looks if _alike(_stem(match[0]), fold(_stem(file)))]),
    )


def lift_cameras(text: str, looks: Looks, marks: Marks) -> str:
    names = [_Name.of(file) for file in looks]
    own = {term for name in names for term in name.terms} - _places().keys()
    # A number may be glued to its word, as in "cam3".
    text = rewrite(re.compile(rf"{EDGE}[a-z]+(?=\d+{EDGE})"), text, lambda match, typed: _unglued(match[0], typed, own))
    folded = fold(text)
    spellings = {word: term for word in re.findall("[a-z]+", folded) for term in sorted(own) if _alike(word, term)}
    spellings |= {term: term for term in own if term in folded}
    typed_terms = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
    own_words = re.compile(f"{EDGE}(?:{typed_terms}){EDGE}")
    placed = [found.span() for found in _any_place().finditer(folded)] if spellings else []

    def mask(found: re.Match[str]) -> str:
        return found[0] if any(start <= found.start() < end for start, end in placed) else _OWN * len(found[0])

    def lift(match: re.Match[str], typed: str) -> str | None:
        start, end = match.span("terms")
        terms = _places_in(folded, start, end) | {spellings[word] for word in own_words.findall(folded[start:end])}
        return "".join(map(marks.add, _read(match, typed, terms, names, looks))) or None

    return rewrite(_naming(), text, lift, own_words.sub(mask, folded))


@cache
def _naming() -> re.Pattern[str]:
    """A run of words that may name a camera. It is slow to compile, so a case's own words come masked."""
    joint = f"[ _-]?(?:{words('joint').pattern} ?){{0,2}}"
    term = f"(?:{_any_place().pattern}|{words('camera').pattern}|{words('picture').pattern}|{_OWN}+(?!{_OWN}))"
    number = f"{NUMBER}{EDGE}(?! {words('person').pattern})"
    prefix = f"{EDGE}(?P<ordinal>{'|'.join(ORDINALS)}) |第?(?P<before>{NUMBER})[号號番个]"
    numbers = f"(?P<numbers>{number}(?:(?:, ?| and | or | & ){number})*)"
    suffix = rf"[ _#-]{{0,2}}(?:(?:number|no\.?|nr\.?|numero|nummer) ?)?{numbers}"
    return re.compile(f"(?:{prefix})?(?P<terms>{term}(?:{joint}{term}){{0,4}})(?:{suffix})?")


def _unglued(word: str, typed: str, own: set[str]) -> str | None:
    known = len(word) > 2 and (word in own or _any_place().fullmatch(word) or words("camera").fullmatch(word))
    return f"{typed} " if known else None


def _read(match: re.Match[str], typed: str, terms: set[str], names: list[_Name], looks: Looks) -> list[Mention]:
    said, before = match["terms"], match.string[: match.start()]
    pictures = [name for name in names if looks[name.file].probe.kind == "picture"]
    if says("picture", said):
        files = _best(terms, pictures) or pictures
        return [Mention(typed, tuple(name.file for name in files), typed, picture=True)] if files else []

    numbers = [value_of(number) for number in re.findall(NUMBER, match["numbers"] or match["before"] or "")]
    as_camera = says("camera", said)
    if not as_camera and not numbers:
        introduced = bool(re.search(f"{words('preposition').pattern} ?$", before))
        after_the = introduced or before.endswith(("the ", "our ")) or len(terms) > 1
        naming = {term for term in terms if _can_name(term, after_the, introduced)}
        terms = terms if naming - data("places")["sides"].keys() else naming  # "old" counts only in "the old tunnel"
    best = _best(terms, names)
    numbered = [name for name in best or names if name.numbers]
    if match["ordinal"] and (nth := [name for name in numbered if ORDINALS[match["ordinal"]] in name.numbers]):
        best = nth
    elif numbers and (says("live_camera", said) or (numbered and (best or as_camera))):
        return [
            Mention(typed, tuple(name.file for name in numbered if number in name.numbers) or _sole(best), "the video")
            for number in numbers
        ]
    if best:
        named = tuple(name.file for name in best)
        return [Mention(typed, named, "the video" if as_camera else typed, sample=_are_samples(named))]

    areas = data("places")["areas"].keys()
    all_placed = all(name.terms & _places().keys() for name in names if name not in pictures)
    if terms & _places().keys() and as_camera:
        return [Mention(typed, (), typed, vague=not all_placed)]
    if any(terms & name.terms & areas for name in names) or (terms & areas and all(n.terms & areas for n in names)):
        return [Mention(typed, (), typed, vague=True)]
    if says("live_camera", said) and (label := _label_at_end(before)):
        return [Mention(f"{label} {typed}", (), typed, vague=True)]
    videos = tuple(name.file for name in names if name not in pictures)
    return [Mention(typed, videos, typed, general=True)] if as_camera and pictures and videos else []


def _label_at_end(before: str) -> str:
    """The words that name a camera which no file and no known place fits, as in "on the old mill camera"."""
    introduced = re.search(r"\b(?:on|in|from|at|by|of|via|check|try|use) (?:the|our) ((?:[a-z'-]+ ){1,3})$", before)
    if introduced and not says("grammar", introduced[1]):
        telling = (word for word in introduced[1].split() if not says("unnaming", word) and not says("which", word))
        return introduced[1].strip() if any(telling) else ""
    label = re.search(r"\b(?:the|on) ([a-z]{3,}) $", before)
    return label[1] if label and label[1] not in vocabulary() and not says("unnaming", label[1]) else ""


def _sole(best: list[_Name]) -> tuple[str, ...]:
    """For "lobby camera 2", the lobby's file will do if it has no number of its own."""
    return tuple(name.file for name in best if not name.numbers)


def _can_name(term: str, after_the: bool, introduced: bool) -> bool:
    """An everyday word names a file only after "in" or the like. "Is there a fire?" does not name fire.mp4."""
    if term in data("places")["sides"]:
        return True
    if term in data("places")["everyday"]:
        return after_the
    if keywords_in(term) or any(says(kind, term) for kind in ("person", "vehicle", "qualifier")):
        return False
    return introduced or term in _places() or (term not in vocabulary() and (len(term) > 2 or not term.isascii()))


def _best(terms: set[str], names: list[_Name]) -> list[_Name]:
    """The names that share most with `terms`. The east gate is not the north gate."""
    sides = terms & data("places")["sides"].keys()
    fitting = [
        name for name in names if not sides or sides & name.terms or not name.terms & data("places")["sides"].keys()
    ]
    if sides == terms:
        fitting = [name for name in fitting if name.terms == terms]
    most = max((len(terms & name.terms) for name in fitting), default=0)
    return [name for name in fitting if most and len(terms & name.terms) == most]


def _alike(typed: str, word: str) -> bool:
    """The same, or one slip of a finger apart. Digits must agree."""
    slip = len(word) > 4 and typed not in vocabulary() and OSA.distance(typed, word) == 1
    return typed == word or (slip and re.findall(r"\d+", typed) == re.findall(r"\d+", word))
