"""The descriptors of boxes in a file, each worked out once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from tool_runtime.cache import load_arrays, save_arrays
from tool_runtime.errors import ModelError
from tool_runtime.footage import Footage
from tool_runtime.matching.colours import is_colourless
from tool_runtime.matching.kinds import Kind
from tool_runtime.matching.vectors import WEIGHTS_FOLDER, Floats, fitted
from tool_runtime.media.source import sha256_of
from tool_runtime.models.base import Picture
from tool_runtime.models.lock import model_id
from tool_runtime.vision.crops import cut
from tool_runtime.vision.tracks import Sighting

DESCRIPTOR_VERSION = 1
FRAME_SIDE_PX = 1920
BATCH = 16
BLANK_LEVELS = 3.0


@dataclass(frozen=True)
class View:
    sighting: Sighting
    vector: Floats
    colourless: bool
    blank: bool


def views_of(footage: Footage, kind: Kind, sightings: Iterable[Sighting]) -> dict[Sighting, View]:
    """Sightings in damaged frames are left out."""
    key = (DESCRIPTOR_VERSION, _weights_digest(kind), [model_id(role) for role in kind.roles])
    paths: dict[Sighting, Path] = {s: footage.media.cache_entry("view.npz", key, s.at_s, s.box) for s in sightings}
    kept = {sighting: arrays for sighting, path in paths.items() if (arrays := load_arrays(path)) is not None}
    crops = crops_of(footage, kind, [sighting for sighting in paths if sighting not in kept])
    while batch := dict(islice(crops, BATCH)):
        for (sighting, crop), vector in zip(batch.items(), _describe(kind, list(batch.values())), strict=True):
            flaws = np.array([is_colourless(crop), crop.std(axis=(0, 1)).max() < BLANK_LEVELS])
            kept[sighting] = {"vector": vector, "flaws": flaws}
            save_arrays(paths[sighting], kept[sighting])
    return {sighting: View(sighting, arrays["vector"], *arrays["flaws"].tolist()) for sighting, arrays in kept.items()}


def _describe(kind: Kind, crops: list[Picture]) -> Floats:
    try:
        return kind.describe(crops)
    except ValueError as error:
        wanted = fitted(kind.plural)["models"].tolist()
        if wanted == [model_id(role) for role in kind.roles]:
            raise
        raise ModelError(f"Matching {kind.plural} needs {' and '.join(wanted)}. See `vto models use`.") from error


def crops_of(footage: Footage, kind: Kind, sightings: Iterable[Sighting]) -> Iterator[tuple[Sighting, Picture]]:
    by_moment: dict[float, list[Sighting]] = {}
    for sighting in sightings:
        by_moment.setdefault(sighting.at_s, []).append(sighting)
    for frame in footage.frames(by_moment, FRAME_SIDE_PX):
        for sighting in by_moment[frame.at_s]:
            box = np.array(sighting.box, np.float32)
            margins = kind.margin * (box[2:] - box[:2])
            yield sighting, cut(frame, (box + np.concatenate([-margins, margins])).clip(min=0)).copy()


@cache
def _weights_digest(kind: Kind) -> str:
    return sha256_of(WEIGHTS_FOLDER / f"{kind.plural}.npz")
