"""What an analyst asks of a redaction. No model is involved, so the web process may import this."""

from typing import Literal

from pydantic import BaseModel

from tool_runtime.results import Box

MarkKind = Literal["keep", "blur", "show"]


class Mark(BaseModel):
    """A box on one file.

    `keep` is round a person or vehicle at `start_s`, who is followed both ways and left sharp. The others stay put
    until `end_s`: `blur` outranks everything, and `show` leaves an area sharp with whoever is in it.
    """

    kind: MarkKind
    box: Box
    start_s: float
    end_s: float
