"""Times, lists and other people's text, as reports and prompts write them."""

import json
import re
from collections.abc import Iterable

from pydantic import JsonValue

from tool_runtime.spans import Span


def clock(time_s: float) -> str:
    """As a player shows it: 0:07, 12:30.5, 1:02:03."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    hours, minutes = divmod(minutes, 60)
    seconds = f"{tenths / 10:04.1f}".removesuffix(".0")
    return f"{hours}:{minutes:02}:{seconds}" if hours else f"{minutes}:{seconds}"


def place(media: str, span: Span | None) -> str:
    if span is None or span == (0, 0):
        return media
    start, end = map(clock, span)
    return f"{media} at {start}" if start == end else f"{media} from {start} to {end}"


def listing(items: Iterable[str], most: int = 12, last: str = "and") -> str:
    """Each item once: "a, b and c"."""
    shown = list(dict.fromkeys(items))
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def quoted(value: JsonValue) -> str:
    """JSON on one line, in which nothing can pass for a chat template's marker."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[<\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def plain(text: str) -> str:
    """Prose on one line, in which nothing can pass for a chat template's marker."""
    return " ".join(re.sub("[\0\ud800-\udfff]", " ", text).split()).replace("<", "‹")
