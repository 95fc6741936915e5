"""A version's folder, and the hash that holds it together.

The hash covers the `SEALED` files. One of them, the manifest, has the hash of every line, so a line can be withdrawn
and the rest still be verified.
"""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from tool_runtime import pulse
from tool_runtime.errors import InputError
from training.datasets.lines import SPLITS, Split

CARD, MANIFEST, OWNERS, LEFT_OUT = SEALED = ("card.json", "manifest.txt", "sides.txt", "left_out.jsonl")
HASH = "sha256.txt"
WITHDRAWN = "withdrawn.jsonl"


class Listed(NamedTuple):
    """A row of the manifest."""

    sha256: str
    split: str
    case_key: str


class LeftOut(BaseModel):
    """An item that would have joined these sides."""

    id: str
    sides: list[Split]


class Withdrawn(BaseModel):
    id: str
    split: Split
    sha256: str
    at: datetime
    why: str


def split_file(folder: Path, split: Split) -> Path:
    return folder / f"{split}.jsonl"


def digest(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()


def hash_of(folder: Path) -> str:
    whole = hashlib.sha256()
    for name in SEALED:
        for line in lines_in(folder / name):
            whole.update(line)
    return whole.hexdigest()


def lines_in(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as lines:
            for line in lines:
                pulse.beat()
                yield line
    except OSError as error:
        raise InputError(f"{path}: it cannot be read: {error.strerror}") from error


def manifest(folder: Path) -> Iterator[Listed]:
    return (Listed(*row.decode().split()) for row in lines_in(folder / MANIFEST))


def left_out(folder: Path) -> Iterator[LeftOut]:
    return map(LeftOut.model_validate_json, lines_in(folder / LEFT_OUT))


def withdrawn(folder: Path) -> Iterator[Withdrawn]:
    try:
        yield from map(Withdrawn.model_validate_json, lines_in(folder / WITHDRAWN))
    except ValueError as error:
        raise InputError(f"{folder / WITHDRAWN} is damaged") from error


def check_seal(folder: Path, expected: str | None = None) -> None:
    """Without a hash from elsewhere, the folder's own is trusted."""
    if hash_of(folder) != (expected or b"".join(lines_in(folder / HASH)).decode(errors="replace").strip()):
        raise InputError(f"{folder} has been changed since it was frozen: its hash does not match")


def verified_lines(folder: Path, split: Split) -> Iterator[bytes]:
    """Each is checked against the manifest before it is given."""
    path = split_file(folder, split)
    lines = enumerate(lines_in(path), start=1)
    number, line = next(lines, (1, b""))
    gone = {record.sha256 for record in withdrawn(folder)}  # read second, as a withdrawal writes it first
    for listed in (listed for listed in manifest(folder) if listed.split == split):
        if digest(line) == listed.sha256:
            if listed.sha256 not in gone:
                yield line
            number, line = next(lines, (number + 1, b""))
        elif listed.sha256 not in gone:
            raise InputError(f"{path}, line {number}: it has been changed or removed since it was frozen")
    if line:
        raise InputError(f"{path}, line {number}: it has been added since the version was frozen")


def verify(folder: Path, expected: str | None = None) -> int:
    """How many items there are. An InputError names the first fault."""
    check_seal(folder, expected)
    return sum(1 for split in SPLITS for _ in verified_lines(folder, split))
