"""Seconds as a player shows them."""


def clock_text(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"


def span_text(start_s: float, end_s: float) -> str:
    start, end = clock_text(start_s), clock_text(end_s)
    return start if start == end else f"{start}–{end}"
