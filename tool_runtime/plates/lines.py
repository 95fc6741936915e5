"""A line of text as a turned rectangle."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.media.upright import Rgb

Points = NDArray[np.float64]

INK_SCORE = 0.25
LINE_SCORE = 0.45
GROWTH = 1.6
"""The detector marks the core of a line. Its edges lie this many times area over perimeter further out."""
LEAST_CORE_PX = 2
SQUARE_ASPECT = 1.4
ROW_GAP = 0.35
ROW_OFFSET = 0.3
ROW_HEIGHT_RATIO = 1.4
"""Two pieces of one row are at most this far apart, out of line and unlike in size, in heights."""


@dataclass(frozen=True)
class Line:
    """In pixels. `x` and `y` are its centre."""

    x: float
    y: float
    width: float
    height: float
    turn_rad: float = 0.0

    @property
    def axes(self) -> Points:
        """Its columns point along the line and down it."""
        cos, sin = np.cos(self.turn_rad), np.sin(self.turn_rad)
        return np.array([[cos, -sin], [sin, cos]])

    @property
    def corners(self) -> Points:
        halves = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (self.width / 2, self.height / 2)
        return np.asarray(halves @ self.axes.T + (self.x, self.y))

    @property
    def xyxy_px(self) -> Points:
        return np.concatenate([self.corners.min(axis=0), self.corners.max(axis=0)])

    def offset_of(self, other: "Line") -> tuple[float, float]:
        """How far along this line, and how far below it, the other's centre lies."""
        along, down = (np.array([other.x - self.x, other.y - self.y]) @ self.axes).tolist()
        return along, down

    def padded(self, along: float, down: float) -> "Line":
        """With a margin on each side, in heights."""
        return replace(self, width=max(self.width + 2 * along * self.height, 1), height=self.height * (1 + 2 * down))

    def scaled(self, factor: float) -> "Line":
        return Line(self.x * factor, self.y * factor, self.width * factor, self.height * factor, self.turn_rad)

    def cut(self, rgb: Rgb, width_px: int, height_px: int) -> Rgb:
        """Its part of the picture, set level."""
        fine = max(round(self.height / height_px), 1)  # warping alone would alias
        size_wh = width_px * fine, height_px * fine
        linear = self.axes * (self.width / size_wh[0], self.height / size_wh[1])
        to_picture = np.column_stack([linear, self.corners[0] + linear.sum(axis=1) / 2 - 0.5])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        level = cv2.warpAffine(rgb, to_picture, size_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.resize(level, (width_px, height_px), interpolation=cv2.INTER_AREA), np.uint8)

    def placed(self, inner: "Line", cut_height_px: int) -> "Line":
        """A line found on this one's cut, in pixels of the picture."""
        inner = inner.scaled(self.height / cut_height_px)
        x, y = (self.corners[0] + self.axes @ (inner.x, inner.y)).tolist()
        return replace(inner, x=x, y=y, turn_rad=inner.turn_rad + self.turn_rad)


def lines_in(ink: NDArray[np.float32]) -> list[Line]:
    """The lines on the detector's map."""
    lines = []
    for contour in cv2.findContours((ink > INK_SCORE).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, columns, rows = cv2.boundingRect(contour)
        patch = ink[top : top + rows, left : left + columns]
        (x, y), (width, height), degrees = cv2.minAreaRect(contour)
        if min(width, height) < LEAST_CORE_PX or patch[patch > INK_SCORE].mean() < LINE_SCORE:
            continue
        nearly_square = max(width, height) < SQUARE_ASPECT * min(width, height)
        if abs(np.sin(np.radians(degrees))) > np.sqrt(0.5) if nearly_square else height > width:
            width, height, degrees = height, width, degrees + 90
        width, height = width + 1, height + 1
        margin = GROWTH * width * height / (width + height)
        lines.append(Line(x + 0.5, y + 0.5, width + margin, height + margin, np.radians((degrees + 90) % 180 - 90)))
    return lines


def spanning(lines: Iterable[Line], turn_rad: float) -> Line:
    axes = Line(0, 0, 0, 0, turn_rad).axes
    corners = np.concatenate([line.corners for line in lines]) @ axes
    (x, y), (width, height) = axes @ (corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0)
    return Line(float(x), float(y), float(width), float(height), turn_rad)


def rows_of(lines: Iterable[Line]) -> list[Line]:
    """Join the pieces that an emblem or a wide space has parted."""
    rows: list[Line] = []
    for line in sorted(lines, key=lambda line: line.x):
        for place, row in enumerate(rows):
            if _in_one_row(row, line):
                joined = spanning([row, line], float(np.arctan2(line.y - row.y, line.x - row.x)))
                rows[place] = replace(joined, height=max(row.height, line.height))
                break
        else:
            rows.append(line)
    return rows


def _in_one_row(a: Line, b: Line) -> bool:
    longer, shorter = (a, b) if a.width >= b.width else (b, a)
    along, down = longer.offset_of(shorter)
    low, high = sorted((a.height, b.height))
    gap = abs(along) - (a.width + b.width) / 2
    return high <= ROW_HEIGHT_RATIO * low and abs(down) <= ROW_OFFSET * high and gap <= ROW_GAP * high
