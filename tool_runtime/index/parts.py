"""Index one part of a file: note the change at each sample, and embed those that show something new."""

from copy import deepcopy
from dataclasses import asdict, dataclass

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from tool_runtime.cache import Arrays, cached_arrays
from tool_runtime.index import change, plan
from tool_runtime.index.samples import Samples
from tool_runtime.index.scan import Health, count_parts, scan
from tool_runtime.media.source import Media
from tool_runtime.media.upright import Rgb
from tool_runtime.models.embedder import embedder
from tool_runtime.results import Hint
from tool_runtime.tools.hints import hints_in

__all__ = ["Part", "count_parts", "index_part", "load_part"]

INDEX_VERSION = 3
FLOOR_S = 30.0
"""Even a picture that seems still is embedded this often, since smoke creeps."""
BATCH = 32


@dataclass(frozen=True)
class Part:
    health: Health
    samples: Samples
    unreadable: NDArray[np.str_]
    """For each sample, why it cannot be judged, or nothing."""
    ends: change.Cells
    """Small copies of the first and the last sample, since parts are indexed apart and in any order."""

    def after(self, previous: "Part | None") -> Samples:
        """The samples, the first now compared with the last of the part before."""
        samples = deepcopy(self.samples)
        if previous:
            moved = change.changed(previous.ends[-1], self.ends[0])
            samples.activity[0], samples.changed_xyxy_norm[0] = moved.mean(), change.box_xyxy_norm(moved)
            samples.glow_xyxy_norm[0] = change.box_xyxy_norm(change.glowing(self.ends[0]) & moved)
        return samples


def index_part(media: Media, part: int) -> list[Hint]:
    """Index a part unless that is done, and say what it hints at."""
    return hints_in(load_part(media, part).samples)


def load_part(media: Media, part: int) -> Part:
    def compute() -> Arrays:
        indexer, health = scan(media, part, _Indexer)
        notes = {"health": np.array(health.model_dump_json()), "unreadable": np.array(indexer.unreadable, dtype=str)}
        return asdict(indexer.samples()) | notes | {"ends": np.array(indexer.ends, np.uint8)}

    path = media.cache_entry(f"index-{part}.npz", INDEX_VERSION, embedder().id, plan.shortcuts())
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        stored = dict(cached_arrays(path, compute))
    health, unreadable = Health.model_validate_json(stored.pop("health").item()), stored.pop("unreadable")
    ends = stored.pop("ends").astype(np.int16)
    return Part(health, Samples(**stored), unreadable, ends)


class _Indexer:
    def __init__(self) -> None:
        self.unreadable: list[str] = []
        self.ends: list[change.Cells] = []
        self._notes: list[tuple[float, ...]] = []
        self._embedded_s: list[float] = []
        self._vectors: list[NDArray[np.float32]] = []
        self._waiting: list[Rgb] = []
        self._previous: change.Cells | None = None
        self._last_embedded: change.Cells | None = None

    def see(self, at_s: float, rgb: Rgb) -> None:
        cells = change.cells_of(rgb)
        moved = change.changed(cells if self._previous is None else self._previous, cells)
        if self._is_new(at_s, cells):
            self._last_embedded = cells
            self._embedded_s.append(at_s)
            self._waiting.append(rgb)
            if len(self._waiting) == BATCH:
                self._embed()
        glow = change.glowing(cells) if self._previous is None else change.glowing(cells) & moved
        if len(self._notes) == 1:  # what only the first sample shows is gone in the second
            gone = change.glowing(self.ends[0]) & moved
            self._notes[0] = (*self._notes[0][:3], *change.box_xyxy_norm(moved), *change.box_xyxy_norm(gone))
        row = len(self._embedded_s) - 1
        self._notes.append((at_s, row, moved.mean(), *change.box_xyxy_norm(moved), *change.box_xyxy_norm(glow)))
        self.unreadable.append(change.why_unreadable(cells) or "")
        self._previous, self.ends = cells, [*self.ends[:1], cells]

    def samples(self) -> Samples:
        self._embed()
        notes = np.array(self._notes).reshape(-1, 11)
        return Samples(
            times_s=notes[:, 0],
            rows=notes[:, 1].astype(np.intp),
            activity=notes[:, 2].astype(np.float32),
            changed_xyxy_norm=notes[:, 3:7].astype(np.float32),
            glow_xyxy_norm=notes[:, 7:11].astype(np.float32),
            embeddings=np.array(self._vectors, dtype=np.float32),
            embedded_s=np.array(self._embedded_s),
        )

    def _is_new(self, at_s: float, cells: change.Cells) -> bool:
        """Compared with the last frame embedded, not the last one seen, so that slow change adds up."""
        if self._last_embedded is None or not plan.shortcuts() or at_s - self._embedded_s[-1] >= FLOOR_S:
            return True
        return bool(change.changed(self._last_embedded, cells).any())

    def _embed(self) -> None:
        if self._waiting:
            self._vectors.extend(embedder().embed_pictures(self._waiting))
            self._waiting = []
