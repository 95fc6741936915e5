"""Take a case's items out of a version, which keeps its hash and a record of what left."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from training.datasets import seal
from training.datasets.lines import SPLITS, Line
from training.datasets.splits import key_of


def withdraw(folder: Path, case: str, why: str) -> int:
    """How many items the version has lost in all. If this is cut off, do it again."""
    case_key, now = key_of("case", case), datetime.now(UTC)
    leaving = {listed.sha256: listed.split for listed in seal.manifest(folder) if listed.case_key == case_key}
    records = {record.sha256: record for record in seal.withdrawn(folder)}
    for split in (split for split in SPLITS if split in leaving.values()):
        path = seal.split_file(folder, split)
        for line in seal.lines_in(path):
            if (sha256 := seal.digest(line)) in leaving and sha256 not in records:
                item = Line.model_validate_json(line).id
                records[sha256] = seal.Withdrawn(id=item, split=split, sha256=sha256, at=now, why=why)
        _replace(folder / seal.WITHDRAWN, (record.model_dump_json().encode() + b"\n" for record in records.values()))
        _replace(path, (line for line in seal.lines_in(path) if seal.digest(line) not in leaving))
    return len(records)


def _replace(path: Path, lines: Iterable[bytes]) -> None:
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        file.writelines(lines)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
