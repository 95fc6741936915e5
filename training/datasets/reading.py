"""The trajectories in a version's folder, or in a folder of its exported splits."""

from collections.abc import Iterator
from pathlib import Path

from pydantic_core import from_json

from tool_runtime.errors import InputError
from training.datasets import importing, seal
from training.datasets.lines import FORMAT, SPLITS, Line, Split
from training.datasets.splits import keys_of
from training.trajectories import Trajectory


def read(folder: Path, split: Split) -> Iterator[Trajectory]:
    """An InputError says where a version has been changed, or where exported files leak."""
    if (folder / seal.MANIFEST).exists() or (folder / seal.CARD).exists():
        return (Trajectory.model_validate_json(line.trajectory) for line in lines_of(folder, split))
    if not any(seal.split_file(folder, side).is_file() for side in SPLITS):
        raise InputError(f"{folder}: it is not a dataset, since it has no train.jsonl, validation.jsonl or test.jsonl")
    sides: dict[str, Split] = {}
    for side in SPLITS:
        for trajectory in _exported(folder, side):
            if others := {sides.setdefault(key, side) for key in keys_of(trajectory)} - {side}:
                raise InputError(
                    f"{folder} leaks: {trajectory.id} in {side} shares a case or a file with {min(others)}"
                )
    return _exported(folder, split)


def lines_of(folder: Path, split: Split) -> Iterator[Line]:
    """Of a frozen version."""
    seal.check_seal(folder)
    if (found := from_json((folder / seal.CARD).read_bytes())["format"]) != FORMAT:
        raise InputError(f"{folder}: its format is {found}, and this version reads format {FORMAT}")
    return map(Line.model_validate_json, seal.verified_lines(folder, split))


def _exported(folder: Path, split: Split) -> Iterator[Trajectory]:
    if not (path := seal.split_file(folder, split)).is_file():
        return
    with path.open("rb") as stream:
        for item in importing.parse(stream):
            if isinstance(item, importing.Fault):
                raise InputError(f"{path}, line {item.line}: {item.cause}")
            if item.split not in (split, None):
                raise InputError(f"{folder} leaks: line {item.line} of {path.name} belongs to {item.split}")
            yield item.trajectory
