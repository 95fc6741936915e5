"""Arithmetic on stretches of time. A picture's only span is (0, 0)."""

from collections.abc import Iterable

Span = tuple[float, float]


def merge(spans: Iterable[Span], within_s: float = 0.0) -> list[Span]:
    """Sort spans, and join those that overlap or lie at most `within_s` apart."""
    merged: list[Span] = []
    for start_s, end_s in sorted(spans):
        if merged and start_s <= merged[-1][1] + within_s:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end_s))
        else:
            merged.append((start_s, end_s))
    return merged


def overlap(a: Span, b: Span) -> Span | None:
    """What two spans share. Merely touching counts only where one of them is an instant."""
    start_s, end_s = max(a[0], b[0]), min(a[1], b[1])
    instant = a[0] == a[1] or b[0] == b[1]
    return (start_s, end_s) if start_s < end_s or (instant and start_s == end_s) else None


def subtract(span: Span, holes: Iterable[Span]) -> list[Span]:
    """The parts of `span` that no hole covers."""
    inside = merge(shared for hole in holes if (shared := overlap(span, hole)))
    if not inside:
        return [span]
    starts = [span[0], *(hole[1] for hole in inside)]
    ends = [*(hole[0] for hole in inside), span[1]]
    return merge((start_s, end_s) for start_s, end_s in zip(starts, ends, strict=True) if start_s < end_s)
