"""Edits of what is true of the footage, of the draft's scores, and of the question's paraphrases."""

from typing import Annotated, Literal

from pydantic import Field

from analysis.limits import MAX_QUESTION_CHARS
from analysis.records import Verdict
from tool_runtime.errors import InputError
from training.trajectories import Event
from webapp.annotations.desk import Desk
from webapp.annotations.edits.base import Edit
from webapp.annotations.sheet import Paraphrase, Scores, Text

MOST_EVENTS = 200
MOST_PARAPHRASES = 20
ROUNDING_S = 0.1


class SetVerdict(Edit):
    op: Literal["verdict"]
    verdict: Verdict | None = Field(description="With null, it follows the tools' results again")

    def apply(self, desk: Desk) -> None:
        desk.sheet.verdict = self.verdict


class SetEvents(Edit):
    op: Literal["events"]
    events: Annotated[list[Event], Field(max_length=MOST_EVENTS)] | None

    def apply(self, desk: Desk) -> None:
        for event in self.events or ():
            if event.media not in desk.looks:
                raise InputError(f"this item has no file named {event.media!r}")
            duration_s = desk.looks[event.media].probe.duration_s
            if not 0 <= event.start_s <= event.end_s <= duration_s + ROUNDING_S:
                raise InputError(f"an event must start before it ends, within the {duration_s:g} s of {event.media}")
        desk.sheet.events = self.events


class Score(Edit):
    op: Literal["score"]
    scores: Scores

    def apply(self, desk: Desk) -> None:
        if desk.draft is None:
            raise InputError("scores are for a policy's draft, and this item has none")
        desk.sheet.scores = self.scores


class SetParaphrase(Edit):
    """Add one or approve a suggested one; or, with `approved` false, take it out."""

    op: Literal["paraphrase"]
    text: Annotated[Text, Field(max_length=MAX_QUESTION_CHARS)]
    approved: bool = True

    def apply(self, desk: Desk) -> None:
        if self.text.casefold() in ("", desk.item.question.casefold()):
            raise InputError("a paraphrase must ask the question in other words")
        kept = [paraphrase for paraphrase in desk.sheet.paraphrases if paraphrase.text != self.text]
        if len(kept) >= MOST_PARAPHRASES:
            raise InputError(f"an item holds {MOST_PARAPHRASES} paraphrases at most")
        desk.sheet.paraphrases = [*kept, Paraphrase(text=self.text, approved=True)] if self.approved else kept
