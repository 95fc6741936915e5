"""Text that might be a plate, frame by frame."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from tool_runtime.cache import Arrays
from tool_runtime.footage import Footage
from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import Rgb
from tool_runtime.models.ocr import text_reader
from tool_runtime.plates.lines import Line, spanning
from tool_runtime.plates.reading import joined, read_quickly, rows_on
from tool_runtime.plates.text import could_be_plate, key_of
from tool_runtime.plates.vote import Reading

RECIPE = 1
"""Raise it when frames are searched or read differently, so that kept text is read again."""
STEP_S = 1 / 3
LONGEST_ACTIVE_S = 3.0
"""Samples further apart than this have a gap in the recording between them."""
FRAME_SIDE_PX = 2560
SEARCH_SIDES_PX = {"video": (960, 1280), "picture": (800, 2048)}
"""A frame is searched at its own size, brought within these."""
MOST_ENLARGEMENT = 2.5
LEAST_HEIGHT_PX = 8
ASPECTS = (0.8, 10.0)
MOST_LINES = 40
"""The tallest lines of a frame are read, up to this many."""
LONGEST_ROW = 6
STACK_HEIGHT_RATIO = 1.4
SCRIPT_STACK_HEIGHT_RATIO = 2.4
"""The upper row of a Japanese plate is much the smaller."""
SMALL_PRINT_HEIGHT = 0.8


@dataclass(frozen=True)
class Sighting:
    at_s: float
    rows: tuple[Line, ...]
    """From top to bottom, in pixels of the upright picture."""
    reading: Reading

    @property
    def outline(self) -> Line:
        return spanning(self.rows, self.rows[-1].turn_rad)

    @property
    def key(self) -> str:
        return key_of(self.reading.printed)


def sightings_in(footage: Footage) -> dict[float, list[Sighting]]:
    """For each frame that was searched."""
    sides_px = SEARCH_SIDES_PX[footage.probe.kind]
    key = ("text", text_reader().id, RECIPE)
    found = footage.per_frame(key, _moments(footage), FRAME_SIDE_PX, lambda frames: _text_on(frames, sides_px))
    return {at_s: _plausible(_unpacked(at_s, arrays)) for at_s, arrays in found.items()}


def _moments(footage: Footage) -> list[float]:
    """Three a second while the picture changes, and each still picture that the index embedded."""
    samples = footage.samples
    times_s = samples.times_s
    start_s, end_s = footage.span
    still = (np.diff(samples.rows, prepend=-1) != 0) & (samples.activity == 0)
    moments_s = [times_s[0], *times_s[still], times_s[-1]]
    moving = samples.activity[1:] > 0
    stretches = [(start_s, times_s[0]), *zip(times_s[:-1][moving], times_s[1:][moving], strict=True)]
    for from_s, to_s in [*stretches, (times_s[-1], end_s)]:
        from_s = max(from_s, to_s - LONGEST_ACTIVE_S)
        moments_s += list(np.arange(np.ceil(from_s / STEP_S), to_s / STEP_S + 1e-6) * STEP_S)
    return [min(max(float(at_s), start_s), end_s) for at_s in moments_s]


def _text_on(frames: list[Frame], sides_px: tuple[int, int]) -> Iterator[Arrays]:
    searched = [_resized(frame.rgb, sides_px) for frame in frames]
    for frame, picture, rows in zip(frames, searched, rows_on(searched), strict=True):
        side_px = max(frame.rgb.shape)
        lines = [row.scaled(side_px / max(picture.shape)) for row in rows]
        lines = [
            line
            for line in lines
            if line.height >= LEAST_HEIGHT_PX and ASPECTS[0] <= line.width / line.height <= ASPECTS[1]
        ]
        lines = sorted(lines, key=lambda line: -line.height)[:MOST_LINES]
        readings = read_quickly(frame.rgb, lines)
        yield {
            "lines": np.array([astuple(line.scaled(max(frame.full_wh) / side_px)) for line in lines]),
            "printed": np.array([reading.printed for reading in readings], str),
            "chances": np.array([reading.chance for reading in readings]),
        }


def _resized(rgb: Rgb, sides_px: tuple[int, int]) -> Rgb:
    height, width = rgb.shape[:2]
    scale = min(float(np.clip(max(height, width), *sides_px)) / max(height, width), MOST_ENLARGEMENT)
    size_wh = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(
        cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), np.uint8
    )


def _unpacked(at_s: float, arrays: Arrays) -> list[Sighting]:
    columns = (arrays[name].tolist() for name in ("lines", "printed", "chances"))
    return [Sighting(at_s, (Line(*line),), Reading(text, chance)) for line, text, chance in zip(*columns, strict=True)]


def _plausible(rows: Sequence[Sighting]) -> list[Sighting]:
    """Rows are paired into two-row plates. The small print on a plate and its frame is left out."""
    plates: list[Sighting] = []
    for row in sorted(rows, key=lambda row: row.outline.y):
        upper = next((plate for plate in plates if _stacked(plate, row)), None)
        if upper:
            plates.remove(upper)
            row = Sighting(row.at_s, upper.rows + row.rows, joined([upper.reading, row.reading]))
        plates.append(row)
    kept = [plate for plate in plates if could_be_plate(plate.reading.printed)]
    return [plate for plate in kept if not any(_is_small_print(plate, other) for other in kept)]


def _stacked(upper: Sighting, lower: Sighting) -> bool:
    if len(upper.rows) > 1 or not all(0 < len(row.key) <= LONGEST_ROW for row in (upper, lower)):
        return False
    top, bottom = upper.outline, lower.outline
    along, down = bottom.offset_of(top)
    low, high = sorted((top.height, bottom.height))
    is_japanese = not upper.key.isascii() and upper.key[-1].isdigit()
    alike = high <= low * (SCRIPT_STACK_HEIGHT_RATIO if is_japanese else STACK_HEIGHT_RATIO)
    return alike and abs(along) < max(top.width, bottom.width) / 4 and 0.25 < -down / (low + high) < 0.7


def _is_small_print(text: Sighting, plate: Sighting) -> bool:
    """A state's name or a dealer's, right above or below taller characters."""
    small, large = text.outline, plate.outline
    along, down = large.offset_of(small)
    lower = text.rows[-1].height < SMALL_PRINT_HEIGHT * plate.rows[-1].height
    wordy = not any(map(str.isdigit, text.reading.printed)) or any(map(str.isdigit, plate.reading.printed))
    return lower and wordy and abs(along) < large.width / 2 and abs(down) < large.height + small.height / 2
