"""Whether a stream is arriving, and whether it is judged as fast as it comes. Times are monotonic seconds."""

from collections import deque

BROKEN_PATIENCE_S = 3.0
SILENT_PATIENCE_S = 6.0
FIRST_PATIENCE_S = 30.0
PROOF_S = 3.0
"""A camera is alive again only once footage keeps coming, and not for one burst of it."""
LATE_S = 4.0
HOLE_S = 4.0
STRAIN_SHOWN_S = 15.0
OVERLOADED_AFTER_S = 30.0


class Pulse:
    def __init__(self, now: float) -> None:
        self._last = now
        self._first: float | None = None
        self._patience_s = FIRST_PATIENCE_S
        self._pauses: deque[float] = deque(maxlen=10)
        self._cause = ""
        self._is_dead = False

    def beat(self, now: float) -> None:
        if self._first is None:
            self._first, self._cause = now, ""
        elif now - self._last > 1 and not self._is_dead:
            self._pauses.append(now - self._last)
        if now - self._first >= PROOF_S:
            self._is_dead = False
            self._patience_s = min(FIRST_PATIENCE_S, max(SILENT_PATIENCE_S, 2.5 * max(self._pauses, default=0)))
        self._last = now

    def broke(self, cause: str) -> None:
        self._first, self._cause = None, cause

    def why_dead(self, now: float) -> str:
        if not self._is_dead and now - self._last > (BROKEN_PATIENCE_S if self._cause else self._patience_s):
            self._is_dead, self._first = True, None
        return (self._cause or "no footage is arriving") if self._is_dead else ""


class Strain:
    def __init__(self) -> None:
        self.missed_s = 0.0
        self._since = self._last = float("-inf")
        self._how = ""

    def step(self, now: float, step_s: float) -> None:
        """`step_s` of footage lay between two samples."""
        if step_s > HOLE_S:
            self.missed_s += step_s
            self._note(now, f"{step_s:.0f} s of footage went unjudged")

    def lag(self, now: float, lag_s: float) -> None:
        if lag_s > LATE_S:
            self._note(
                now, f"judging is {lag_s:.0f} s behind: only key frames are looked at, and weapons may be missed"
            )

    def how(self, now: float) -> str:
        return self._how if now - self._last < STRAIN_SHOWN_S else ""

    def has_lasted(self, now: float) -> bool:
        return bool(self.how(now)) and self._last - self._since >= OVERLOADED_AFTER_S

    def _note(self, now: float, how: str) -> None:
        self._since = self._since if self.how(now) else now
        self._last, self._how = now, how
