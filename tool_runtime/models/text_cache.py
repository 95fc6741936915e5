"""Vectors of texts, remembered in memory and on disk.

Our own prompts lie beside the model, so that a new site starts quickly. What users write stays under their VTO_HOME.
"""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np

from tool_runtime.cache import entry
from tool_runtime.models.base import Vectors
from tool_runtime.models.converted import derived_folder
from tool_runtime.models.sources import Pin

MAX_IN_MEMORY = 20_000

_sharing = ContextVar("sharing", default=False)


def shared_store(pin: Pin) -> Path:
    return derived_folder(pin) / "prompts.sqlite"


@contextmanager
def sharing() -> Iterator[None]:
    """Keep the texts that this thread embeds for every site. None of them may come from a user."""
    token = _sharing.set(True)
    try:
        yield
    finally:
        _sharing.reset(token)


class TextCache:
    def __init__(self, pin: Pin, width: int, compute: Callable[[list[str]], Vectors]) -> None:
        self._pin = pin
        self._width = width
        self._compute = compute
        self._known: dict[str, Vectors] = {}
        self._lock = threading.Lock()

    def vectors(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if len(self._known) > MAX_IN_MEMORY:
                self._known.clear()
            if _sharing.get():
                self._learn(list(dict.fromkeys(texts)), [shared_store(self._pin)])
            elif unknown := [text for text in dict.fromkeys(texts) if text not in self._known]:
                self._learn(unknown, [shared_store(self._pin), entry("texts", "vectors.sqlite", self._pin.id)])
            return np.array([self._known[text] for text in texts], np.float32).reshape(len(texts), self._width)

    def _learn(self, texts: list[str], stores: list[Path]) -> None:
        """Read from each store in turn. What none holds is computed, and written to the last."""
        for path in filter(Path.exists, stores):
            with _opened(path) as store:
                query = "SELECT vector FROM vectors WHERE key = ?"
                rows = {text: store.execute(query, [_key(text)]).fetchone() for text in texts}
            self._known |= {text: np.frombuffer(row[0], np.float32) for text, row in rows.items() if row}
            texts = [text for text, row in rows.items() if not row]
        if texts:
            self._known.update(zip(texts, self._compute(texts), strict=True))
            with _opened(stores[-1]) as store:
                new_rows = [(_key(text), self._known[text].tobytes()) for text in texts]
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new_rows)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Opened for each use, since the cache may be deleted at any time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=60)) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        yield store


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
