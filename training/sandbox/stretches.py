"""Time ranges, as people give them."""

import math
from dataclasses import dataclass

from tool_runtime.spans import Span
from training.sandbox.phrasings import Writer

_SPELT = {2: "two", 3: "three", 4: "four", 5: "five", 10: "ten", 15: "fifteen", 20: "twenty", 30: "thirty", 40: "forty"}
LAST_CLOCK_S = 359
"""From 6:00 on, a position could be a time of day, and the product asks back."""


@dataclass(frozen=True)
class Said:
    words: str
    start_s: float
    """Negative counts from the end."""
    end_s: float | None = None

    def span(self, duration_s: float) -> Span:
        start_s = math.floor(duration_s + self.start_s) if self.start_s < 0 else self.start_s
        return start_s, math.ceil(duration_s) if self.end_s is None else self.end_s


def stretch(duration_s: float, writer: Writer) -> Said:
    """One that lies within a file of this length, which is at least 12 s."""
    rng, roll = writer.rng, writer.rng.random()
    style = rng.choice(["seconds", "seconds", "clock", "clock", *["minutes"] * (duration_s >= 200)])
    step = 60 if style == "minutes" else rng.choice([1, 5, 5, 10] if duration_s > 40 else [1])
    latest_s = int(min(duration_s - 1, {"seconds": 240, "clock": LAST_CLOCK_S, "minutes": 3000}[style]))
    start_s, end_s = sorted(rng.sample(range(step, latest_s + 1, step), 2))
    if roll < 0.42:
        start_s = 0 if writer.chance(0.08) else start_s
        first = _amount(start_s, style, writer) if style == "clock" or writer.chance(0.3) else ""
        first = first or str(start_s // 60 if style == "minutes" else start_s)
        form = writer.expand("{range_form}")
        return Said(form.replace("<", first).replace(">", _amount(end_s, style, writer)), start_s, end_s)
    if roll < 0.72:
        lengths = [
            n for n in (5, 8, 10, 10, 15, 20, 25, 30, 30, 40, 45, 60, 60, 90, 120, 180, 300, 600) if n < duration_s
        ]
        length_s = rng.choice(lengths)
        amount = _amount(length_s, "seconds" if length_s % 60 else "minutes", writer)
        amount = "minute" if length_s == 60 and writer.chance(0.8) else amount
        if roll < 0.58:
            return Said(writer.expand("{first_form} ") + amount, 0, length_s)
        return Said(writer.expand("{last_form} ") + amount, -length_s)
    amount = _amount(start_s, style, writer)
    if roll < 0.83:
        return Said(writer.expand("{after_form}").replace("<", amount), start_s)
    if roll < 0.91 or style == "minutes" or not 5 <= start_s <= duration_s - 5:
        return Said(writer.expand("{before_form}").replace("<", amount), 0, start_s)
    return Said(writer.expand("{around_form}").replace("<", amount), start_s - 5, start_s + 5)


def _amount(time_s: int, style: str, writer: Writer) -> str:
    if style == "clock":
        return f"{time_s // 60:0{writer.rng.choice([1, 1, 1, 2])}}:{time_s % 60:02}"
    count = time_s // 60 if style == "minutes" else time_s
    unit = "minute" if style == "minutes" else "second"
    if count in _SPELT and writer.chance(0.3):
        return f"{_SPELT[count]} {unit}s"
    short = "( min| mins|min)" if style == "minutes" else "(s| s| sec| secs)"
    return f"{count}{writer.expand(short)}" if writer.chance(0.35) else f"{count} {unit}{'s' * (count != 1)}"
