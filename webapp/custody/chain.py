"""How the log's entries are hashed and linked. Nothing here needs a database, so `vto verify` uses it too.

Each entry names the one before it in the whole log, and the one before it in its case. So a case's entries make a
whole chain by themselves, and show nothing of other cases but a hash.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator

from pydantic import BaseModel, ConfigDict

NOTHING = "0" * 64


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Link(BaseModel):
    model_config = ConfigDict(extra="forbid")

    case: str | None
    place: int
    """From 1, among the entries of the same case."""
    at: str
    user: str
    action: str
    detail_sha256: str
    previous: str
    previous_in_case: str
    hash: str = ""
    detail: str | None = None
    """Salted JSON. It is erased with its case, and the chain still holds."""

    def computed_hash(self) -> str:
        hashed = self.model_dump(exclude={"hash", "detail"})
        return text_hash(json.dumps(hashed, sort_keys=True, separators=(",", ":")))


def faults(links: Iterable[Link], *, whole_log: bool) -> Iterator[str]:
    """What is wrong with the whole log, or with all the entries of one case."""
    previous = NOTHING
    ends: dict[str | None, tuple[int, str]] = {}
    for number, link in enumerate(links, 1):
        place, end = ends.get(link.case, (0, NOTHING))
        if link.hash != link.computed_hash():
            yield f"entry {number} was changed"
        elif link.detail is not None and text_hash(link.detail) != link.detail_sha256:
            yield f"the detail of entry {number} was changed"
        if (link.place, link.previous_in_case) != (place + 1, end) or (whole_log and link.previous != previous):
            yield f"an entry before entry {number} is missing or was replaced"
        previous, ends[link.case] = link.hash, (link.place, link.hash)
