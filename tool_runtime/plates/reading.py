"""Finding lines of text on a picture, and reading them: once quickly, or closely in several ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from tool_runtime.media.upright import Rgb
from tool_runtime.models.ocr import LINE_HEIGHT_PX, text_reader
from tool_runtime.plates.lines import Line, lines_in, rows_of
from tool_runtime.plates.text import could_be_plate, key_of
from tool_runtime.plates.vote import Reading

WIDTH_STEP_PX = 16
WIDEST_PX = 640
DOUBTFUL_CHANCE = 0.2
ZOOM_HEIGHT_PX = 128
ZOOM_MARGINS = (1.0, 0.5)
ZOOM_DRIFT = 0.4
LEAST_ZOOM_WIDTH = 0.6
"""A line found again on the zoom is the same if it is this near, in heights, and keeps this much of its width."""


@dataclass(frozen=True)
class View:
    """One way to show a line to the recogniser. Each errs on different plates."""

    along: float = 0.0
    down: float = 0.0
    """Margins, in heights."""
    stretch: float = 1.0
    """Plates have narrower letters than print has."""
    tone: Literal["colour", "grey", "negative", "brightest"] = "colour"
    """All but the first have full contrast. The brightest channel hides coloured emblems."""


SECOND_VIEW = View(0.1, -0.08, 1.3, "brightest")
CLOSE_VIEWS = (
    View(0.0, 0.0, 1.5),
    View(0.15, -0.12),
    View(0.0, 0.0, 1.5, "grey"),
    View(0.1, -0.08, 1.3),
    SECOND_VIEW,
    View(0.1, -0.08, 1.3, "negative"),
    View(0.05, -0.08, 2.0),
)


def rows_on(pictures: Sequence[Rgb]) -> list[list[Line]]:
    return [rows_of(lines_in(ink)) for ink in text_reader().ink(pictures)]


def _read(rgb: Rgb, lines: Sequence[Line], views: Sequence[View]) -> list[Reading]:
    """Each line in each view."""
    model = text_reader()
    strips = [_strip(rgb, line, view) for line in lines for view in views]
    return [_decoded(chances, model.alphabet()) for chances in model.read(strips)]


def read_quickly(rgb: Rgb, lines: Sequence[Line]) -> list[Reading]:
    """One reading of each line. A doubtful one gets a second try."""
    readings = _read(rgb, lines, [View()])
    doubtful = [place for place, reading in enumerate(readings) if reading.chance < DOUBTFUL_CHANCE]
    for place, again in zip(doubtful, _read(rgb, [lines[place] for place in doubtful], [SECOND_VIEW]), strict=True):
        readings[place] = max(readings[place], again, key=lambda each: each.chance * could_be_plate(each.printed))
    return readings


def read_closely(rgb: Rgb, rows: Sequence[Line]) -> list[Reading]:
    """Many readings of one plate, whose rows run from top to bottom."""
    by_row = [_read(rgb, [row, _found_again(rgb, row)], CLOSE_VIEWS) for row in rows]
    return [joined(readings) for readings in zip(*by_row, strict=True)]


def joined(readings: Sequence[Reading]) -> Reading:
    return Reading(" ".join(each.printed for each in readings), float(np.prod([each.chance for each in readings])))


def _found_again(rgb: Rgb, line: Line) -> Line:
    """The detector fits a line better when it sees it large and level."""
    around = line.padded(*ZOOM_MARGINS)
    zoom = around.cut(rgb, round(around.width / around.height * ZOOM_HEIGHT_PX), ZOOM_HEIGHT_PX)
    found = (around.placed(row, ZOOM_HEIGHT_PX) for row in rows_on([zoom])[0])
    same = (
        row
        for row in found
        if abs(line.offset_of(row)[1]) < ZOOM_DRIFT * line.height and row.width > LEAST_ZOOM_WIDTH * line.width
    )
    return max(same, key=lambda row: row.width * row.height, default=line)


def _strip(rgb: Rgb, line: Line, view: View) -> Rgb:
    line = line.padded(view.along, view.down)
    steps = round(line.width / line.height * LINE_HEIGHT_PX * view.stretch / WIDTH_STEP_PX)
    strip = line.cut(rgb, min(max(steps, 2) * WIDTH_STEP_PX, WIDEST_PX), LINE_HEIGHT_PX)
    if view.tone == "colour":
        return strip
    grey = strip.max(axis=2) if view.tone == "brightest" else cv2.cvtColor(strip, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    low, high = np.percentile(grey[height // 5 : -height // 5, width // 10 : -width // 10], [2, 98])
    levels = np.clip((grey - low) / max(high - low, 8), 0, 1)
    return np.dstack([255 * (1 - levels if view.tone == "negative" else levels)] * 3).astype(np.uint8)


def _decoded(chances: NDArray[np.float32], alphabet: tuple[str, ...]) -> Reading:
    """Greedy CTC. Doubt between columns that mean the same on a plate, such as o, O and 0, is no doubt."""
    kinds, columns = _kinds(alphabet), chances.argmax(axis=1)
    sure = (chances * (kinds == kinds[columns, None])).sum(axis=1).clip(max=1)
    starts = np.diff(np.where(kinds[columns] == 0, -columns, kinds[columns]), prepend=0) != 0
    return Reading("".join(alphabet[column] for column in columns[starts]), float(sure.prod()))


@cache
def _kinds(alphabet: tuple[str, ...]) -> NDArray[np.intp]:
    """A number for each column, the same where a plate makes no difference. Blanks and separators have 0."""
    return np.unique([key_of(character) for character in alphabet], return_inverse=True)[1]
