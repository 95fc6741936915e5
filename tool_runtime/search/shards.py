"""One file's search index on disk: a header, then each column in one run, so that a scan reads only what it needs.

Vectors are kept at a byte a number, and are read in chunks that fit the processor's cache. So a search holds four
bytes a row in memory, however large the index is.
"""

import math
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from tool_runtime.cache import entry, replacing
from tool_runtime.matching.vectors import WEIGHTS_FOLDER, Floats
from tool_runtime.media.source import sha256_of
from tool_runtime.models.lock import model_id

FORMAT = 1
RELEASE = version("vto-analyst")
ROLES: dict[str, tuple[str, ...]] = {
    "words": ("embedder",),
    "person": ("detector", "appearance", "embedder"),
    "vehicle": ("detector", "appearance"),
    "plate": ("plates", "embedder"),
}
WEIGHTS = {"person": "people.npz", "vehicle": "vehicles.npz"}
ROW = np.dtype(
    [
        *((name, "<f8") for name in ("at_s", "start_s", "end_s")),
        ("box", "<i4", 4),
        ("subject", "<i8"),
        ("sureness", "<f4"),
        ("label", "S48"),
    ]
)
"""The rows of one subject lie together. A whole frame's box is all zero."""
SKETCH_WIDTH = 512
CHUNK_NUMBERS = 100_000
_HEADER = struct.Struct("<dIIII?")


def index_name(kind: str) -> str:
    """Vectors can be compared only within one name."""
    return entry("", f"search-{kind}", FORMAT, RELEASE, _fitted(kind), [model_id(role) for role in ROLES[kind]]).name


@cache
def _fitted(kind: str) -> str:
    return sha256_of(WEIGHTS_FOLDER / WEIGHTS[kind]) if kind in WEIGHTS else ""


def index_paths(name: str, sha256s: Iterable[str]) -> list[str]:
    """Each lies with all else that is derived from its file, and is erased with it."""
    folder = entry("media", "").parent
    return [f"{folder}/{sha256}/{name}" for sha256 in sha256s]


def sketched(vectors: Floats) -> Floats:
    """Long vectors folded with fixed random signs, which keeps their dot products to within about 0.05."""
    signs = _signs(vectors.shape[-1])
    padded = np.zeros((*vectors.shape[:-1], len(signs)), np.float32)
    padded[..., : vectors.shape[-1]] = vectors
    folds = (padded * signs).reshape(*vectors.shape[:-1], len(signs) // SKETCH_WIDTH, SKETCH_WIDTH)
    return np.asarray(folds.sum(axis=-2), np.float32)


@cache
def _signs(width: int) -> Floats:
    """From the generator whose numbers NumPy never changes."""
    return np.random.RandomState(0).choice([-1, 1], math.ceil(width / SKETCH_WIDTH) * SKETCH_WIDTH).astype(np.float32)


@dataclass(frozen=True)
class Shard:
    path: str
    done_s: float
    """How far into the file it reaches. Infinity is the end."""
    count: int
    width: int
    full_width: int
    """Of the vectors that the scanned ones are sketches of, or 0."""
    passed_over: int
    """Subjects too small to compare, or plates that could not be read."""
    hurried: bool

    @classmethod
    def at(cls, path: str) -> Self:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123  (a Path costs as much as reading a small shard)
            return cls(path, *_HEADER.unpack(file.read(_HEADER.size)))

    def likenesses(self, vector: Floats) -> Floats:
        """Each row's dot product with the vector."""
        found, step = np.empty(self.count, np.float32), max(1, CHUNK_NUMBERS // max(1, self.width))
        if not self.count:
            return found
        with self._open(0) as file:
            floats = np.frombuffer(file.read(4 * (self.width + self.count)), "<f4")
            for first in range(0, self.count, step):
                part = found[first : first + step]
                codes = np.frombuffer(file.read(len(part) * self.width), np.int8).reshape(len(part), self.width)
                np.dot(codes.astype(np.float32), vector, out=part)
        return np.asarray(found * floats[self.width :] + floats[: self.width] @ vector, np.float32)

    def rows(self) -> NDArray[Any]:
        with self._open(3) as file:
            return np.frombuffer(file.read(self.count * ROW.itemsize), ROW)

    def full_vectors(self, first: int, stop: int) -> Floats:
        """Of length 1."""
        with self._open(4, first * self.full_width) as file:
            codes = np.frombuffer(file.read((stop - first) * self.full_width), np.int8).reshape(stop - first, -1)
        vectors = codes.astype(np.float32)
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)

    def column(self, number: int) -> bytes:
        with self._open(number) as file:
            return file.read(self._sizes()[number])

    def _sizes(self) -> tuple[int, ...]:
        """The mean, each row's scale, the codes, the rows, and the full vectors."""
        return 4 * self.width, *(self.count * size for size in (4, self.width, ROW.itemsize, self.full_width))

    def _open(self, column: int, skip: int = 0) -> BinaryIO:
        file = open(self.path, "rb", buffering=0)  # noqa: PTH123, SIM115
        file.seek(_HEADER.size + sum(self._sizes()[:column]) + skip)
        return file


def shards_at(path: str) -> list[Shard]:
    """The whole index of a file, or as many of its slices as there are yet."""
    try:
        return [Shard.at(path)]
    except FileNotFoundError:
        return list(_slices(path))


def _slices(path: str) -> Iterator[Shard]:
    for number in count():
        try:
            yield Shard.at(f"{path}.{number}")
        except FileNotFoundError:
            return


def write(
    path: Path,
    rows: NDArray[Any],
    vectors: Floats,
    done_s: float = math.inf,
    *,
    centre: bool = False,
    sketch: bool = False,
    passed_over: int = 0,
    hurried: bool = False,
) -> None:
    """`centre` stores frames as their difference from the mean, which one camera's frames lie close to."""
    scanned = sketched(vectors) if sketch else vectors
    mean = scanned.mean(axis=0) if centre and len(rows) else np.zeros(scanned.shape[1])
    scales, codes = _coded(scanned - mean)
    full = _coded(vectors)[1] if sketch else np.zeros((len(rows), 0), np.int8)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(_HEADER.pack(done_s, len(rows), scanned.shape[1], full.shape[1], passed_over, hurried))
        file.writelines(column.tobytes() for column in (mean.astype("<f4"), scales, codes, rows, full))


def join(path: Path, slices: Sequence[Shard]) -> None:
    """Make one shard of a file's slices, none of which is centred, and remove them."""
    widest = max(slices, key=lambda each: each.count)
    counts = sum(each.count for each in slices), widest.width, widest.full_width
    doubts = sum(each.passed_over for each in slices), any(each.hurried for each in slices)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(_HEADER.pack(math.inf, *counts, *doubts) + widest.column(0))
        file.writelines(each.column(number) for number in range(1, 5) for each in slices)
    for each in slices:
        Path(each.path).unlink(missing_ok=True)


def _coded(vectors: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int8]]:
    scales = np.abs(vectors).max(axis=1, initial=1e-9) / 127
    return scales.astype("<f4"), np.rint(vectors / scales[:, None]).astype(np.int8)
