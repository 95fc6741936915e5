"""Which file shows the person or vehicle to look for."""

import re

from analysis.questions.cameras import is_reference, terms_of
from analysis.questions.marks import MARK, Marks, Mention
from analysis.questions.scope import Scope
from analysis.questions.text import fold, says, words
from analysis.request import AskBack, Looks
from analysis.wording import listing


def pictures_meant(text: str, scope: Scope, looks: Looks) -> list[str]:
    """Those named, or whose names share a word with the question."""
    pictures = [name for name, look in looks.items() if look.probe.kind == "picture"]
    named = [file for mention in scope.mentions for file in mention.files if file in pictures]
    worded = [file for file in named or pictures if terms_of(file) & set(re.findall(r"\w+", fold(text)))]
    return list(dict.fromkeys(worded if len(named) != 1 and worded else named))


def match_of(text: str, scope: Scope, looks: Looks) -> tuple[str, str | AskBack]:
    """The tool, and its reference picture."""
    pictures = [name for name, look in looks.items() if look.probe.kind == "picture"]
    candidates = pictures_meant(text, scope, looks) or pictures
    kind = _kind(text) or _kind(" ".join(terms_of(candidates[0])) if len(candidates) == 1 else "") or "person"
    kinds = {file: _kind(" ".join(terms_of(file))) for file in candidates}
    unsaid = [file for file in candidates if kinds[file] is None]
    candidates = [file for file in candidates if kinds[file] == kind] or unsaid or candidates
    in_order = len(pictures) == len(looks) and len(scope.mentions) > 1
    if len(looks) > 1 and (len(candidates) == 1 or in_order):
        return f"match_{kind}", candidates[0]
    if len(candidates) > 1:
        why, question = "it is not clear which picture is meant", f"Which shows the {kind}: {listing(candidates)}?"
    elif candidates:
        why, question = "there is no footage to search", "Where should I look? Add the footage to the case."
    else:
        why, question = "the case has no picture to match", f"Which {kind} do you mean? Add a picture to the case."
    return f"match_{kind}", AskBack.about(listing(looks), why, question)


def _kind(text: str) -> str | None:
    """Whichever is named first: "the man by the car" is a person."""
    found = {kind: match.start() for kind in ("person", "vehicle") if (match := words(kind).search(fold(text)))}
    return min(found, key=found.__getitem__, default=None)


def walk_of(text: str, marks: Marks, looks: Looks) -> str | AskBack:
    """The video whose walk is to be matched. `text` has its marks."""
    videos = [name for name, look in looks.items() if look.probe.kind == "video"]
    by_name = [file for file in videos if says("reference", " ".join(terms_of(file))) and is_reference(file)]
    likened = "".join(re.findall(f"{words('likeness').pattern} ?({MARK})", fold(text)))
    offered = "".join(re.findall(f"({MARK})(?: as| is)(?: the| a| our)? {words('reference').pattern}", fold(text)))
    for named in (_files(offered, marks), by_name, _files(likened, marks), _files(text, marks)):
        if len(videos) > 1 and (files := [file for file in named if file in videos]):
            return files[0]
    question = "Which video shows the walk to look for? Name it, and add it to the case if it is not there."
    return AskBack.about(listing(looks), "there is no reference video to match", question)


def _files(text: str, marks: Marks) -> list[str]:
    return [file for mark in marks.within(text) if isinstance(mark, Mention) for file in mark.files]
