"""What every store can do."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Protocol

BLOCK_BYTES = 2**19


@dataclass(frozen=True)
class Stored:
    key: str
    size_bytes: int
    written_at: datetime
    version: str
    """It changes with the content."""


class Store(Protocol):
    """One that cannot be reached raises `Unavailable`, which is never taken to mean that a file is absent."""

    def list(self, key: str) -> Iterator[Stored]:
        """The file of this key, or all the files under it."""

    def find(self, key: str) -> Stored | None:
        """One file."""

    def read(self, key: str, start: int = 0, stop: int | None = None) -> Generator[bytes, None, None]:
        """In blocks. The first raises FileNotFoundError if there is no such file."""

    def write(self, key: str, content: IO[bytes]) -> None:
        """Whole or not at all, and durable on return."""

    def remove(self, key: str) -> None:
        """The file of this key, or all the files under it, if any."""
