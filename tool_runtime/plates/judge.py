"""From trails of sightings to plates: read the best frames closely, and ask the embedder what the text is on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tool_runtime.footage import BATCH_FRAMES, Footage
from tool_runtime.media.frames import Frame
from tool_runtime.media.upright import Rgb
from tool_runtime.models.embedder import embedder
from tool_runtime.plates.lines import Line
from tool_runtime.plates.reading import read_closely
from tool_runtime.plates.sightings import FRAME_SIDE_PX, Sighting
from tool_runtime.plates.text import has_common_layout, key_of
from tool_runtime.plates.vote import Verdict, vote
from tool_runtime.vision.crops import scale_of
from tool_runtime.vision.prompts import Contrast, calibrated

PLATE = Contrast(
    ("a license plate on a vehicle", "a close-up of a car's number plate", "a motorcycle license plate"),
    (
        "a shop sign",
        "a street sign",
        "a poster or advertisement",
        "a car's brand badge and model name",
        "a company name and phone number painted on a van",
        "a timestamp overlay on a security camera picture",
        "a watermark",
        "a house number on a wall",
        "a printed label",
        "a fleet number painted on a bus or taxi",
        "a blurry texture",
    ),
    threshold=1.8,
)
SURROUNDINGS = 1.6
"""The embedder sees a square this many times as wide as the text."""
CLOSE_FRAMES = 3
WORD_PENALTY = 4.0
LAYOUT_BONUS = 2.0
"""In logits: badges and signs seldom have a digit, and hardly ever a plate's layout."""
LEGIBLE = 0.08
"""The agreement times clarity that scores 0.5."""
SAME_VISIT_S = 30.0


@dataclass(frozen=True)
class Plate:
    sightings: Sequence[Sighting]
    best: Sighting
    verdict: Verdict
    margin: float
    """The embedder's, for `PLATE`."""

    @property
    def likeness(self) -> float:
        """How much it looks like a plate, from 0 to 1."""
        text = self.verdict.text
        margin = self.margin + LAYOUT_BONUS * has_common_layout(text) - WORD_PENALTY * (not any(map(str.isdigit, text)))
        return float(calibrated(margin, PLATE.threshold, PLATE.width))

    @property
    def legibility(self) -> float:
        sureness = self.verdict.agreement * self.verdict.clarity
        return float(np.interp(sureness, (0, LEGIBLE, 1), (0, 0.5, 1)))

    @property
    def score(self) -> float:
        return min(self.likeness, self.legibility)


def judge(footage: Footage, trails: Sequence[Sequence[Sighting]]) -> list[Plate]:
    """Only what may yet turn out to be a plate is read closely."""
    ranked = [sorted(trail, key=lambda seen: -seen.reading.chance * seen.outline.width) for trail in trails]
    readings = [[sighting.reading for sighting in trail] for trail in trails]
    margins: dict[int, float] = {}
    best = {number: sightings[:1] for number, sightings in enumerate(ranked)}
    squares = ((number, _square(frame, sighting)) for number, frame, sighting in _on_frames(footage, best))
    while batch := dict(islice(squares, BATCH_FRAMES)):
        margins |= zip(batch, PLATE.margins(embedder().embed_pictures(list(batch.values()))).tolist(), strict=True)

    likely = {
        number: ranked[number][:CLOSE_FRAMES]
        for number, margin in margins.items()
        if margin + LAYOUT_BONUS >= PLATE.threshold or has_common_layout(vote(readings[number]).text)
    }
    for number, frame, sighting in _on_frames(footage, likely):
        readings[number] += read_closely(frame.rgb, [row.scaled(scale_of(frame)) for row in sighting.rows])
    return _rejoined(Plate(trails[each], ranked[each][0], vote(readings[each]), margins[each]) for each in margins)


def _on_frames(footage: Footage, trails: Mapping[int, Sequence[Sighting]]) -> Iterator[tuple[int, Frame, Sighting]]:
    """Each sighting with its trail's number and its frame, which is decoded once."""
    wanted: dict[float, list[tuple[int, Sighting]]] = defaultdict(list)
    for number, sightings in trails.items():
        for sighting in sightings:
            wanted[sighting.at_s].append((number, sighting))
    for frame in footage.frames(list(wanted), FRAME_SIDE_PX):
        yield from ((number, frame, sighting) for number, sighting in wanted[frame.at_s])


def _rejoined(plates: Iterable[Plate]) -> list[Plate]:
    """One plate for each visit, though it was hidden or misread for a while."""
    visits: dict[str, list[Plate]] = defaultdict(list)
    for plate in sorted(plates, key=lambda plate: plate.sightings[0].at_s):
        same = visits[key_of(plate.verdict.text)]
        if same and plate.sightings[0].at_s - same[-1].sightings[-1].at_s <= SAME_VISIT_S:
            before = same.pop()
            sightings = sorted([*before.sightings, *plate.sightings], key=lambda seen: seen.at_s)
            plate = replace(max(before, plate, key=lambda each: each.score), sightings=sightings)
        same.append(plate)
    return [plate for same in visits.values() for plate in same]


def _square(frame: Frame, sighting: Sighting) -> Rgb:
    text, side_px = sighting.outline.scaled(scale_of(frame)), embedder().input_px
    side = SURROUNDINGS * max(text.width, text.height)
    return Line(text.x, text.y, side, side, text.turn_rad).cut(frame.rgb, side_px, side_px)
