"""One backup's list, as JSON lines: a head, a line for each file, and an end that holds the hash of all before it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import IO, Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from tool_runtime.errors import InputError
from webapp.storage.keys import DURABLE, SECRETS, checked

FORMAT = 1
DATABASE = "database.dump"
MOST_LINE_BYTES = 2**20
MIGRATIONS = "*/migrations/[0-9]*.py"
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


def _within_a_site(key: str) -> str:
    is_stored = any(f"{checked(key)}/".startswith(f"{prefix}/") for prefix in DURABLE)
    if "\0" in key or not (is_stored or key in (*SECRETS, DATABASE)):
        raise ValueError(f"Not a key: {key!r}")
    return key


class Head(BaseModel):
    format: int = FORMAT
    site: str
    """The same in all backups of one site."""
    taken_at: datetime
    release: str
    migrations: list[str]
    postgres: int
    custody_hash: str
    """Of the log's last entry."""


class Item(BaseModel):
    key: Annotated[str, AfterValidator(_within_a_site)]
    sha256: Sha256
    size_bytes: int
    version: str = ""
    """The store's, by which the next backup knows that a file is unchanged."""
    arriving: bool = False
    """True for the acknowledged bytes of an upload that ingest has not yet taken."""


class End(BaseModel):
    files: int
    size_bytes: int
    faults: int
    """How many files the site's records name, but the site itself had lost or changed."""
    sha256: Sha256


class _Format(BaseModel):
    format: int


class Writer:
    def __init__(self, file: IO[bytes], head: Head) -> None:
        self._file, self._hash = file, hashlib.sha256()
        self._files = self._size_bytes = 0
        self._write(head)

    def add(self, item: Item) -> None:
        self._write(item)
        self._files += 1
        self._size_bytes += item.size_bytes

    def end(self, faults: int) -> None:
        self._write(End(files=self._files, size_bytes=self._size_bytes, faults=faults, sha256=self._hash.hexdigest()))

    def _write(self, record: BaseModel) -> None:
        line = record.model_dump_json(exclude_defaults=isinstance(record, Item)).encode() + b"\n"
        self._file.write(line)
        self._hash.update(line)


@dataclass(frozen=True)
class Manifest:
    path: Path
    head: Head
    end: End

    @classmethod
    def read(cls, path: Path) -> Self:
        """Only one that is whole."""
        digest, last = hashlib.sha256(), b""
        for line in _lines(path):
            digest.update(last)
            last = line
        try:
            first = next(_lines(path), b"")
            if _Format.model_validate_json(first).format > FORMAT:
                raise InputError(f"{path} was made by a newer release. Upgrade VTO Analyst first.")
            manifest = cls(path, Head.model_validate_json(first), End.model_validate_json(last))
        except ValidationError:
            raise InputError(f"{path} is damaged or cut short, or is not a backup's manifest.") from None
        if manifest.end.sha256 != digest.hexdigest():
            raise InputError(f"{path} is damaged: its lines do not have the hash that it ends with.")
        return manifest

    def items(self) -> Iterator[Item]:
        for number, (line, _) in enumerate(pairwise(islice(_lines(self.path), 1, None)), 2):
            try:
                yield Item.model_validate_json(line)
            except ValidationError as error:
                what = "a path outside the site's own folders" if error.errors()[0]["loc"] == ("key",) else "no file"
                raise InputError(f"{self.path} is refused: line {number} names {what}.") from None

    def refuse_if_newer(self) -> None:
        known = {f"{path.parents[1].name}.{path.stem}" for path in Path(__file__).parents[1].glob(MIGRATIONS)}
        if unknown := sorted(set(self.head.migrations) - known):
            raise InputError(
                f"{self.path} was made by a newer release ({self.head.release}, with the migration {unknown[0]}). "
                "Upgrade VTO Analyst first."
            )


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.readline(MOST_LINE_BYTES), b"")
