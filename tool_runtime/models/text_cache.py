"""Vectors of texts, remembered in memory and under VTO_HOME/cache."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from tool_runtime.cache import entry
from tool_runtime.models.base import Vectors

MAX_IN_MEMORY = 20_000


class TextCache:
    def __init__(self, model_id: str, width: int, compute: Callable[[list[str]], Vectors]) -> None:
        self._model_id = model_id
        self._width = width
        self._compute = compute
        self._known: dict[str, Vectors] = {}
        self._lock = threading.Lock()

    def vectors(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if len(self._known) > MAX_IN_MEMORY:
                self._known.clear()
            if unknown := self._unknown(texts):
                self._read(unknown)
            if unknown := self._unknown(unknown):
                self._known.update(zip(unknown, self._compute(unknown), strict=True))
                self._write(unknown)
            return np.array([self._known[text] for text in texts], np.float32).reshape(len(texts), self._width)

    def _unknown(self, texts: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if text not in self._known]

    def _read(self, texts: list[str]) -> None:
        with self._store() as store:
            for text in texts:
                if row := store.execute("SELECT vector FROM vectors WHERE key = ?", [_key(text)]).fetchone():
                    self._known[text] = np.frombuffer(row[0], np.float32)

    def _write(self, texts: list[str]) -> None:
        with self._store() as store:
            rows = [(_key(text), self._known[text].tobytes()) for text in texts]
            store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _store(self) -> Iterator[sqlite3.Connection]:
        """Opened for each use, since the cache may be deleted at any time."""
        path = entry("texts", "vectors.sqlite", self._model_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as store, store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            yield store


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
