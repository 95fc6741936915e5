"""Derived data under VTO_HOME/cache. Any of it may be deleted at any time."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from tool_runtime.home import home

T = TypeVar("T")
Arrays = Mapping[str, NDArray[Any]]


def entry(folder: str, name: str, *key: object) -> Path:
    """The path of one entry. Its key must hold all that the content depends on."""
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    return home() / "cache" / folder / f"{digest}-{name}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` on success, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written)
        scratch.replace(path)


def cached_value(path: Path, kind: type[T], compute: Callable[[], T]) -> T:
    """Anything that pydantic can write as JSON."""
    adapter = TypeAdapter(kind)
    try:
        return adapter.validate_json(path.read_bytes())
    except FileNotFoundError:
        value = compute()
    with replacing(path) as scratch:
        scratch.write_bytes(adapter.dump_json(value))
    return value


def load_arrays(path: Path) -> Arrays | None:
    try:
        with np.load(path) as stored:
            return dict(stored)
    except FileNotFoundError:
        return None


def save_arrays(path: Path, arrays: Arrays) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def cached_arrays(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    arrays = load_arrays(path)
    if arrays is None:
        arrays = compute()
        save_arrays(path, arrays)
    return arrays
