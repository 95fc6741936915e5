"""A rough box from the embedder: score overlapping tiles, then the tiles of the best one."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tool_runtime.models.base import Picture
from tool_runtime.models.detections import Detections
from tool_runtime.models.embedder import Embedder, embedder
from tool_runtime.models.grounding import Grounder
from tool_runtime.models.lock import pinned
from tool_runtime.models.sources import Pin

FOUND_LOGIT = -4.5
LOGIT_WIDTH = 1.2
TIGHTER_BONUS = 1.0
"""A tile replaces the picture that it was cut from unless it fits this much worse."""
LEVELS = 2
LEAST_TILE_PX = 48


class TileGrounder(Grounder):
    """It gives one box for each phrase, and nothing much smaller than a tenth of the picture's width is seen."""

    draws_tight_boxes = False

    def __init__(self, pin: Pin) -> None:
        super().__init__(pin)
        self._embedder = embedder() if pin == pinned("embedder") else Embedder(pin)

    def find(self, picture: Picture, phrases: Sequence[str]) -> Detections:
        texts = self._embedder.embed_texts([f"a photo of a {phrase}." for phrase in phrases])
        seen: dict[tuple[int, ...], NDArray[np.float32]] = {}

        def logits(tiles: list[tuple[int, ...]]) -> NDArray[np.float32]:
            new = [tile for tile in tiles if tile not in seen]
            vectors = self._embedder.embed_pictures([picture[y1:y2, x1:x2] for x1, y1, x2, y2 in new])
            seen.update(
                zip(new, self._embedder.logit_scale * vectors @ texts.T + self._embedder.logit_bias, strict=True)
            )
            return np.stack([seen[tile] for tile in tiles])

        boxes, peaks = [], []
        for column in range(len(phrases)):
            box: tuple[int, ...] = (0, 0, picture.shape[1], picture.shape[0])
            peak = float(logits([box])[0, column])
            for _ in range(LEVELS):
                if not (tiles := _tiles(box)):
                    break
                fits = logits(tiles)[:, column]
                if fits.max() + TIGHTER_BONUS < peak:
                    break
                box, peak = tiles[fits.argmax()], max(peak, float(fits.max()))
            boxes.append(box)
            peaks.append(peak)
        scores = (0.5 + 0.5 * np.tanh((np.array(peaks) - FOUND_LOGIT) / LOGIT_WIDTH / 2)).astype(np.float32)
        return Detections(np.array(boxes, np.float32), scores, tuple(phrases)).select(np.argsort(-scores))


def _tiles(box: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Nine, each half as wide and high as the box."""
    x1, y1, x2, y2 = box
    width, height = (x2 - x1) // 2, (y2 - y1) // 2
    if min(width, height) < LEAST_TILE_PX:
        return []
    corners = product((x1, x1 + width // 2, x2 - width), (y1, y1 + height // 2, y2 - height))
    return [(left, top, left + width, top + height) for left, top in corners]
