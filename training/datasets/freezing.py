"""Write a version."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple, TextIO

from tool_runtime import pulse
from tool_runtime.errors import InputError
from training.datasets import seal
from training.datasets.card import Card
from training.datasets.lines import SPLITS, Split, line_of
from training.datasets.parallel import mapped
from training.datasets.splits import Splitter, key_of
from training.trajectories import Trajectory

BATCH = 100
ITEMS_A_PROCESS = 5000
"""Fewer would not pay for starting it."""
MOST_PROCESSES = 4

_SCRATCH = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -16000;
    CREATE TABLE body (number INTEGER PRIMARY KEY, json);
    CREATE TABLE seen (kind, name, PRIMARY KEY (kind, name)) WITHOUT ROWID;
"""


class Entry(NamedTuple):
    body: str
    """A trajectory's JSON."""
    wish: Split | None = None
    """The side that it takes, unless something ties it to another."""


class _Placed(NamedTuple):
    body: str
    side: Split
    wording_in_training: bool


class _Rendered(NamedTuple):
    side: Split
    text: bytes
    listed: str
    """Its row of the manifest."""
    names: list[tuple[str, str]]


def freeze(entries: Iterable[Entry], folder: Path, after: Path | None = None) -> tuple[str, Card]:
    """The hash and the card. Items keep the sides that they had in `after`. The folder appears whole or not at all."""
    draft = folder.with_name(f"{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        with closing(sqlite3.connect(draft / "scratch")) as scratch:
            scratch.executescript(_SCRATCH)
            splitter = Splitter(scratch, _owners(after) if after else ())
            for number, entry in enumerate(entries):
                splitter.add(number, Trajectory.model_validate_json(entry.body), entry.wish)
                scratch.execute("INSERT INTO body VALUES (?, ?)", [number, entry.body])
                pulse.beat()
            splitter.settle()
            card = _write(draft, scratch, splitter)
        (draft / "scratch").unlink()
        if not card.items:
            why = "every item would join two sides" if card.left_out else "no trajectory has been approved"
            raise InputError(f"there is nothing to freeze: {why}")
        sha256 = seal.hash_of(draft)
        (draft / seal.HASH).write_text(sha256 + "\n")
        for path in draft.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return sha256, card


def _owners(folder: Path) -> Iterator[tuple[str, str]]:
    seal.check_seal(folder)
    for row in seal.lines_in(folder / seal.OWNERS):
        key, side = row.decode().split()
        yield key, side


def _write(folder: Path, scratch: sqlite3.Connection, splitter: Splitter) -> Card:
    card = Card()
    with ExitStack() as stack:
        files = {split: stack.enter_context(seal.split_file(folder, split).open("wb")) for split in SPLITS}
        manifest, owners, left_out, _ = (
            stack.enter_context((folder / name).open("w", encoding="utf-8"))
            for name in (seal.MANIFEST, seal.OWNERS, seal.LEFT_OUT, seal.WITHDRAWN)
        )
        (count,) = scratch.execute("SELECT max(number) + 1 FROM body").fetchone()
        processes = min((count or 0) // ITEMS_A_PROCESS, os.cpu_count() or 1, MOST_PROCESSES)
        for part, rendered in mapped(_render, _batches(scratch, splitter, left_out, card), processes):
            pulse.beat()
            card.add(part)
            for side, text, listed, names in rendered:
                files[side].write(text)
                manifest.write(listed)
                scratch.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", names)
        owners.writelines(f"{key} {side}\n" for key, side in splitter.owners())
    distinct = dict(scratch.execute("SELECT kind, count(*) FROM seen GROUP BY kind").fetchall())
    card.cases, card.files = distinct.get("case", 0), distinct.get("file", 0)
    (folder / seal.CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return card


def _batches(scratch: sqlite3.Connection, splitter: Splitter, left_out: TextIO, card: Card) -> Iterator[list[_Placed]]:
    """Bridges are listed and counted on the way."""
    rows = scratch.execute("SELECT number, json FROM body ORDER BY number")
    while fetched := rows.fetchmany(BATCH):
        batch = []
        for number, body in fetched:
            if side := splitter.side_of(number):
                batch.append(_Placed(body, side, side != "train" and splitter.is_worded_as_in_training(number)))
            else:
                card.left_out += 1
                bridge = seal.LeftOut(id=Trajectory.model_validate_json(body).id, sides=splitter.sides_touched(number))
                left_out.write(bridge.model_dump_json() + "\n")
        yield batch


def _render(batch: list[_Placed]) -> tuple[Card, list[_Rendered]]:
    card, rendered = Card(), []
    for body, side, wording_in_training in batch:
        trajectory = Trajectory.model_validate_json(body)
        line = line_of(trajectory, side, wording_in_training)
        card.count(trajectory, line)
        text = line.model_dump_json().encode() + b"\n"
        listed = f"{seal.digest(text)} {side} {key_of('case', trajectory.case)}\n"
        names = [("case", trajectory.case), *(("file", source.sha256) for source in trajectory.sources)]
        rendered.append(_Rendered(side, text, listed, names))
    return card, rendered
