"""Each person in view, as the embedder sees them close up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tool_runtime.cache import load_arrays, save_arrays
from tool_runtime.footage import BATCH_FRAMES, Footage
from tool_runtime.models.detections import Detections
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.crops import Edges, cut, square_around
from tool_runtime.vision.detections import PERSON, detections, whole_pixels

PERSON_SCORE = 0.5
SAME_PERSON_IOU = 0.55
CLOSE_UP_SIDE_PX = 1920
"""Close-ups are cut from frames of at most this size."""
BODY_MARGIN = 1.1


@dataclass(frozen=True, eq=False)
class Person:
    at_s: float
    box: Edges
    score: float

    @property
    def length_px(self) -> float:
        return float((self.box[2:] - self.box[:2]).max())

    @property
    def width_over_height(self) -> float:
        return float((self.box[2] - self.box[0]) / (self.box[3] - self.box[1]))


def people_at(
    footage: Footage, times_s: Iterable[float], least_score: float = PERSON_SCORE
) -> dict[float, list[Person]]:
    """Largest first."""
    return {at_s: _people(at_s, found, least_score) for at_s, found in detections(footage, times_s).items()}


def close_ups(footage: Footage, people: Sequence[Person]) -> NDArray[np.float32]:
    """An embedding of each person with a little of their surroundings."""
    full_wh = (footage.probe.width, footage.probe.height)
    return embed_parts(footage, [(person.at_s, square_around(person.box, BODY_MARGIN, full_wh)) for person in people])


def embed_parts(footage: Footage, parts: Sequence[tuple[float, Edges]]) -> NDArray[np.float32]:
    """An embedding for each timestamp and box. Each is kept, and each frame is decoded at most once."""
    model = embedder()
    paths = [footage.media.cache_entry("part.npz", model.id, at_s, whole_pixels(box)) for at_s, box in parts]
    vectors = np.zeros((len(parts), model.width), np.float32)
    waiting: dict[float, list[int]] = {}
    for row, path in enumerate(paths):
        if (kept := load_arrays(path)) is None:
            waiting.setdefault(parts[row][0], []).append(row)
        else:
            vectors[row] = kept["vector"]
    frames = footage.frames(waiting, CLOSE_UP_SIDE_PX)
    cuts = ((row, cut(frame, parts[row][1])) for frame in frames for row in waiting[frame.at_s])
    while batch := dict(islice(cuts, BATCH_FRAMES)):
        for row, vector in zip(batch, model.embed_pictures(list(batch.values())), strict=True):
            vectors[row] = vector
            save_arrays(paths[row], {"vector": vector})
    return vectors


def _people(at_s: float, found: Detections, least_score: float) -> list[Person]:
    found = found.labelled(PERSON).above(least_score).without_duplicates(SAME_PERSON_IOU)
    people = [Person(at_s, box, score) for box, score in zip(found.boxes_xyxy_px, found.scores.tolist(), strict=True)]
    return sorted(people, key=lambda person: -person.length_px)
