"""The number of people over time. `count_crowd` gives a file's peak, and each other count as a share of it."""

import math
from dataclasses import dataclass
from itertools import pairwise

from tool_runtime.results import ToolResult
from tool_runtime.spans import Span

WIDTH = 300
"""Of the chart, which is 100 high. It shows at most one count for each unit of width."""


@dataclass(frozen=True)
class Point:
    at_s: float
    count: int
    x: int
    y: int


@dataclass(frozen=True)
class CountCurve:
    media: str
    start_s: float
    end_s: float
    top: int
    """The count at the upper edge. It is even, so that the middle line is a whole number too."""
    points: list[Point]
    line: str
    area: str

    @property
    def middle(self) -> int:
        return self.top // 2

    @property
    def peak(self) -> Point:
        return max(self.points, key=lambda point: point.count)

    @property
    def targets(self) -> list[tuple[Point, float, float]]:
        """Each point, with the left edge and the width of the strip that is nearest to it."""
        xs = [point.x for point in self.points]
        edges = [0, *((left + right) / 2 for left, right in pairwise(xs)), WIDTH]
        return [(point, left, right - left) for point, (left, right) in zip(self.points, pairwise(edges), strict=True)]


def count_curves(result: ToolResult) -> list[CountCurve]:
    """One for each video in which anyone was counted."""
    if result.tool != "count_crowd":
        return []
    curves = []
    for media, shares in result.timeline.items():
        peak = max((finding.count or 0 for finding in result.findings if finding.media == media), default=0)
        counts, spans = [(at_s, round(share * peak)) for at_s, share in shares], result.examined.get(media)
        if peak and spans and len(counts) > 1 and spans[0][0] < spans[-1][1]:
            curves.append(_curve(media, counts, spans, peak))
    return curves


def _curve(media: str, counts: list[tuple[float, int]], spans: list[Span], peak: int) -> CountCurve:
    start_s, end_s, top = spans[0][0], spans[-1][1], 2 * math.ceil(peak / 2)

    def x_of(at_s: float) -> int:
        return round(WIDTH * min(max((at_s - start_s) / (end_s - start_s), 0), 1))

    highest: dict[int, Point] = {}
    for at_s, count in sorted(counts, key=lambda moment: (-moment[1], moment[0])):
        highest.setdefault(x_of(at_s), Point(at_s, count, x_of(at_s), 100 - round(100 * count / top)))
    points = [highest[x] for x in sorted(highest)]
    line = area = ""
    for span in spans:  # nothing is drawn across what was not examined
        if within := [point for point in points if x_of(span[0]) <= point.x <= x_of(span[1])]:
            corners = "L".join(f"{point.x} {point.y}" for point in within)
            line += f"M{corners}h0"
            area += f"M{within[0].x} 100L{corners}V100Z"
    return CountCurve(media, start_s, end_s, top, points, line, area)
