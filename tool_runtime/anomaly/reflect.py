"""Reflect on clips that were judged insufficient: recall a similar case, or look again with aids."""

from tool_runtime.anomaly.aids import views_of
from tool_runtime.anomaly.clips import Judge, Judgement, View
from tool_runtime.anomaly.memory import Case, Cases
from tool_runtime.footage import Footage

ROUNDS = 3
VIEWS_A_ROUND = 2
MOST_NOTES = 10


class Reflection:
    def __init__(self, footage: Footage, judge: Judge, cases: Cases | None, most_views: int) -> None:
        self._footage, self._judge, self._cases = footage, judge, cases
        self._views_left = most_views
        self._notes: list[str] = []
        self._recalled = 0

    @property
    def notes(self) -> list[str]:
        counts = {
            "Further reflections": len(self._notes[MOST_NOTES:]),
            "Doubtful clips judged from memory of the most similar closer look": self._recalled,
        }
        return [*self._notes[:MOST_NOTES], *(f"{what}: {count}." for what, count in counts.items() if count)]

    def on(self, first: Judgement) -> Judgement:
        """A settled judgement, or `first` itself if the allowance of views is spent and no case is like it."""
        case = self._cases and self._cases.most_like(first)
        if case and (self._views_left <= 0 or case.is_like(first.clip)):
            self._recalled += 1
            return case.applied_to(first)
        if self._views_left <= 0:
            return first

        latest, views = first, list[View]()
        for start in range(0, min(len(first.moments_s), ROUNDS * VIEWS_A_ROUND), VIEWS_A_ROUND):
            views += views_of(self._footage, first.moments_s[start : start + VIEWS_A_ROUND])
            latest = self._judge.again(first, views) if views else first
            if latest.verdict != "insufficient":
                break
        self._views_left -= len(views)
        last = self._judge.conclude(latest)
        aids = " and ".join(dict.fromkeys(aid for view in views for aid in view.aids)) or "looked again"
        self._note(first, f"{aids} in {len(views)} {'frame' if len(views) == 1 else 'frames'}", last)
        if self._cases and last.verdict != "insufficient":
            self._cases.settled.append(Case(first, last))
        return last

    def _note(self, first: Judgement, how: str, last: Judgement) -> None:
        outcome = last.kind if last.verdict == "abnormal" else last.verdict
        self._notes.append(
            f"Reflection at {first.clip.times_s[0]:.1f} s: unsure of {first.kind} ({first.score:.2f}); "
            f"{how}; judged {outcome} ({last.score:.2f})."
        )
