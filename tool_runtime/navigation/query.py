"""What the words of a search ask for, and what that could be mistaken for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tool_runtime.vision.phrases import exact_labels, wider_labels

Moment = Literal["first", "last", "best"]

OPENING = re.compile(
    r"^(?:(?:when|where|what time|at|on|in|does|do|did|is|was|are|were|there|find|show|me|the|a|an|any)\s+)+"
)
COMES = re.compile(
    r"\s(?:first (?:be )?(?:seen|visible)\b.*"
    r"|(?:first )?(?:arriv(?:e[sd]?|ing)|appear(?:s|ed|ing)?|enter(?:s|ed|ing)?)\b.*"
    r"|(?:first )?(?:comes?|came)$"
    r"|(?:first )?(?:com(?:es?|ing)|came|pull(?:s|ed|ing)?|show(?:s|ed|ing)?|turn(?:s|ed|ing)?|walk(?:s|ed)?)"
    r" (?:in|into|up)\b.*)"
)
GOES = re.compile(
    r"\s(?:last (?:be )?(?:seen|visible|appear\w*)\b.*|(?:depart|disappear)(?:s|ed|ing)?\b.*"
    r"|(?:leav(?:es?|ing)|left|exit(?:s|ed|ing)?)(?: the .*)?$"
    r"|(?:driv(?:es?|ing)|drove|go(?:es|ing)?|went|pull(?:s|ed|ing)?|walk(?:s|ed|ing)?) (?:away|off|out)\b.*)"
)
NOT_GOING = re.compile(r"\b(?:the|an|of|its|his|her|their|turn\w*) (?:left|leaves|exit)$")
DOING = re.compile(r"\s\w{3,}ing\b.*")

COLOURS = ("white", "black", "grey", "red", "blue", "green", "yellow", "orange", "brown", "pink", "purple")
SHADES = {"gray": "grey", "silver": "grey", "beige": "brown", "gold": "yellow", "maroon": "red", "navy": "blue"}
KINDS = (
    ("car", "van", "truck", "bus", "motorcycle", "bicycle"),
    ("man", "woman", "child"),
    ("dog", "cat", "bird", "horse"),
)


@dataclass(frozen=True)
class Query:
    words: str
    """The thing itself: "white van", for "when does the white van arrive?"."""
    moment: Moment

    @classmethod
    def of(cls, text: str) -> "Query":
        words = OPENING.sub("", " ".join(text.lower().split()).strip(" ?!."))
        if COMES.search(words):
            return cls(COMES.sub("", words), "first")
        if GOES.search(words) and not NOT_GOING.search(words):
            return cls(GOES.sub("", words), "last")
        return cls(words, "best")

    def labels(self, known: Sequence[str]) -> tuple[str, ...]:
        """The detector's labels for the subject, if it has any."""
        return exact_labels(self.words, known) or wider_labels(DOING.sub("", self.words), known)

    def lookalikes(self) -> list[list[str]]:
        """For each colour or kind that is named, the same words with each other colour or kind in its place."""
        words = self.words.split()
        return [
            [" ".join([*words[:place], other, *words[place + 1 :]]) for other in family if other != plain]
            for place, word in enumerate(words)
            for plain in [SHADES.get(word, word)]
            for family in (COLOURS, *KINDS)
            if plain in family
        ]
