"""The lanes under the player: the footage itself, and one for each tool that looked at it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from analysis.records import Step
from tool_runtime.results import Finding, Hint, Status, ToolResult, Unexamined
from tool_runtime.spans import Span, merge, subtract
from webapp.incidents.clock import span_text
from webapp.incidents.models import File

COLUMNS = 2000
GRAVEST_FIRST: tuple[Status, ...] = ("found", "failed", "inconclusive", "not_found")


@dataclass(frozen=True)
class Bar:
    kind: str
    left: str
    width: str
    title: str
    finding: Finding | None = None


@dataclass(frozen=True)
class Lane:
    """A lane is hatched, as not examined, wherever no bar says otherwise."""

    name: str
    status: str = ""
    ground: list[Bar] = field(default_factory=list)
    curve: str = ""
    """An SVG path, `COLUMNS` wide and 100 high."""
    marks: list[Bar] = field(default_factory=list)


@dataclass(frozen=True)
class Scale:
    duration_s: float

    def bar(self, kind: str, span: Span, what: str, finding: Finding | None = None) -> Bar:
        if not self.duration_s:
            return Bar(kind, "0%", "100%", what, finding)
        left, width = span[0] / self.duration_s, max((span[1] - span[0]) / self.duration_s, 1 / COLUMNS)
        return Bar(kind, f"{left:.3%}", f"{width:.3%}", f"{span_text(*span)}: {what}", finding)

    def curve(self, points: Iterable[tuple[float, float]], spans: Iterable[Span]) -> str:
        """An area for each span. A column shows its highest score, so that a brief peak is never thinned away."""
        if not self.duration_s:
            return ""
        peaks: defaultdict[int, float] = defaultdict(float)
        for at_s, score in points:
            peaks[self._column(at_s)] = max(peaks[self._column(at_s)], score)
        areas = []
        for start_s, end_s in spans:
            columns = [x for x in range(self._column(start_s), self._column(end_s) + 1) if x in peaks]
            if columns:
                line = "".join(f"L{x} {100 - round(100 * peaks[x])}" for x in columns)
                areas.append(f"M{columns[0]} 100{line}V100Z")
        return "".join(areas)

    def _column(self, at_s: float) -> int:
        return round(COLUMNS * min(at_s / self.duration_s, 1))


def lanes_of(file: File, steps: Iterable[Step]) -> list[Lane]:
    return [footage_lane(file), *tool_lanes(file, steps)]


def tool_lanes(file: File, steps: Iterable[Step]) -> list[Lane]:
    by_tool: defaultdict[str, list[ToolResult]] = defaultdict(list)
    for step in steps:
        named = step.input.get("media")
        if file.name in step.result.examined or file.name in (named if isinstance(named, list) else [named]):
            by_tool[step.tool].append(step.result)
    return [_tool(tool, results, file.name, _scale_of(file)) for tool, results in by_tool.items()]


def _scale_of(file: File) -> Scale:
    return Scale(file.probe["duration_s"] if file.probe else 0.0)


def footage_lane(file: File) -> Lane:
    scale = _scale_of(file)
    hints = [Hint(**hint) for hint in file.hints]
    marks = [scale.bar("hint", (h.start_s, h.end_s), f"possible {h.hazard}, from the first look") for h in hints]
    if not file.first_look:
        return Lane("First look", marks=marks)
    unseen = [Unexamined(**stretch) for stretch in file.unseen]
    seen = subtract((0.0, scale.duration_s), [(stretch.start_s, stretch.end_s) for stretch in unseen])
    # Most change covers little of the picture, and the root makes it visible.
    activity = [(at_s, share**0.5) for at_s, share in file.first_look["activity"]]
    return Lane(
        "First look",
        ground=[scale.bar("examined", span, "readable") for span in seen],
        curve=scale.curve(activity, seen),
        marks=[*(scale.bar("unseen", (gap.start_s, gap.end_s), gap.why) for gap in unseen), *marks],
    )


def _tool(tool: str, results: list[ToolResult], name: str, scale: Scale) -> Lane:
    findings = [finding for result in results for finding in result.findings if finding.media == name]
    statuses = {_status_in(name, result) for result in results}
    status = next(status for status in GRAVEST_FIRST if status in statuses)
    examined = merge(span for result in results for span in result.examined.get(name, []))
    gaps = [gap for result in results for gap in result.not_examined if gap.media == name]
    kind = "unsure" if status == "inconclusive" and not gaps else "examined"
    return Lane(
        tool,
        status="hazard" if any(finding.hazard for finding in findings) else status,
        ground=[
            *(scale.bar("skipped", (gap.start_s, gap.end_s), f"not examined: {gap.why}") for gap in gaps),
            *(scale.bar(kind, span, "examined") for span in examined),
        ],
        curve=scale.curve((point for result in results for point in result.timeline.get(name, [])), examined),
        marks=[
            scale.bar("hazard" if f.hazard else "finding", (f.start_s, f.end_s), f"{f.label}, {f.score:.2f}", f)
            for f in findings
        ],
    )


def _status_in(name: str, result: ToolResult) -> Status:
    """A call on several files may have found its subject in another one."""
    if result.status != "found" or any(finding.media == name for finding in result.findings):
        return result.status
    whole = result.examined.get(name) and all(gap.media != name for gap in result.not_examined)
    return "not_found" if whole else "inconclusive"
