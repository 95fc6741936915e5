"""Files and times are lifted out of a question and leave one private character each, so their words mislead nothing."""

import re
from dataclasses import dataclass, field

from tool_runtime.spans import Span

MARK = "[\ue000-\uf8ff]"
CAMERA, TIME = "\ue000", "\ue001"


@dataclass(frozen=True)
class Mention:
    """Words that name a camera. With no files, it is not in the case."""

    words: str
    files: tuple[str, ...]
    stand_in: str
    """What the classifier reads in its place."""
    picture: bool = False
    general: bool = False
    """It means the videos rather than the pictures, and yields to any that is named."""
    vague: bool = False
    """The words may name a spot within some camera's view."""
    sample: bool = False
    """It is a video whose name says that it shows someone to look for."""

    @property
    def reference(self) -> bool:
        return self.picture or self.sample


@dataclass(frozen=True)
class Stretch:
    """Words that name a time. A negative start counts from the end, and no end is the end of the file."""

    words: str
    start: float = 0.0
    end: float | None = None
    share: bool = False
    """The bounds are parts of the whole, not seconds."""
    elastic: bool = False
    """It means no more than the file holds, as "the first five minutes" does."""
    wall_clock: bool = False
    """It may be a time of day."""
    at_s: float | None = None
    """The single moment that it was widened from."""
    stand_in: str = ""

    def span(self, duration_s: float) -> Span:
        scale = duration_s if self.share else 1.0
        start_s = max(0.0, duration_s + self.start) if self.start < 0 else self.start * scale
        return round(start_s, 3), max(round(start_s, 3), duration_s if self.end is None else self.end * scale)


@dataclass
class Marks:
    lifted: list[Mention | Stretch] = field(default_factory=list)

    def add(self, mark: Mention | Stretch) -> str:
        self.lifted.append(mark)
        return chr(0xE000 + len(self.lifted) - 1)

    def __getitem__(self, character: str) -> Mention | Stretch:
        return self.lifted[ord(character) - 0xE000]

    def within(self, text: str) -> list[Mention | Stretch]:
        return [self[character] for character in re.findall(MARK, text)]

    def outline(self, text: str) -> str:
        """With one mark for every camera and another for every time, so that a word list can tell them apart."""
        return re.sub(MARK, lambda found: CAMERA if isinstance(self[found[0]], Mention) else TIME, text)

    def readable(self, text: str) -> str:
        return " ".join(re.sub(MARK, lambda found: self[found[0]].stand_in, text).split())
