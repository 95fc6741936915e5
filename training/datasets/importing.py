"""Read JSON Lines from outside: exported lines, or bare trajectories."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from pydantic import ValidationError
from pydantic_core import from_json, to_json

from analysis.limits import MAX_STEPS, check_question
from tool_runtime.errors import InputError
from tool_runtime.validation import first_fault
from training.datasets.lines import FORMAT, SPLITS, Split
from training.datasets.replay import fault_of
from training.trajectories import Trajectory

MAX_LINE_BYTES = 16 * 2**20
MOST_FAULTS = 100
_NAME = re.compile(r"[^\x00-\x1f]{1,200}")
_SHA256 = re.compile("[0-9a-f]{64}")


class Stream(Protocol):
    def readline(self, size: int, /) -> bytes: ...


class Imported(NamedTuple):
    line: int
    trajectory: Trajectory
    split: Split | None


class Fault(NamedTuple):
    line: int
    cause: str


def parse(stream: Stream) -> Iterator[Imported | Fault]:
    """One or the other for each line that is not blank."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), start=1):
        if len(line) > MAX_LINE_BYTES:
            yield Fault(number, f"it is longer than {MAX_LINE_BYTES // 2**20} MiB")
            return
        if line := line.removeprefix(BOM_UTF8).strip():
            try:
                yield Imported(number, *_item(line))
            except InputError as error:
                yield Fault(number, str(error)[:500])


def _item(line: bytes) -> tuple[Trajectory, Split | None]:
    fields = _object(line)
    split = None
    if "trajectory" in fields:
        if fields.get("format") != FORMAT:
            raise InputError(f"its format is {fields.get('format')!r}, and this version reads format {FORMAT}")
        if (split := fields.get("split")) not in (*SPLITS, None):
            raise InputError(f"split: it must be one of {', '.join(SPLITS)}")
        fields = _inner(fields["trajectory"])
    elif "question" in fields:
        fields = {"origin": "imported", "second_person": False, **fields}
    else:
        raise InputError("it is neither an exported line nor a trajectory: it has no `trajectory` and no `question`")
    try:
        trajectory = Trajectory.model_validate(fields, extra="forbid")
    except ValidationError as error:
        raise InputError(first_fault(error)) from error
    _check(trajectory)
    return trajectory, split


def _object(text: bytes) -> dict[str, Any]:
    try:
        fields = from_json(text.decode(), allow_inf_nan=False)
    except UnicodeError as error:
        raise InputError("it is not UTF-8: save the file in that encoding") from error
    except ValueError as error:
        raise InputError(f"it is not one JSON object: {str(error).replace('line 1 ', '')}") from error
    if not isinstance(fields, dict):
        raise InputError("it is not a JSON object; a file needs one object on each line")
    return fields


def _inner(trajectory: object) -> dict[str, Any]:
    try:
        return _object(trajectory.encode() if isinstance(trajectory, str) else to_json(trajectory))
    except InputError as error:
        raise InputError(f"trajectory: {error}") from error


def _check(trajectory: Trajectory) -> None:
    if not (_NAME.fullmatch(trajectory.id) and _NAME.fullmatch(trajectory.case)):
        raise InputError("id and case must each be 1 to 200 characters, with no control characters")
    for question in (trajectory.question, *trajectory.paraphrases):
        check_question(question)
    if not all(_SHA256.fullmatch(source.sha256) for source in trajectory.sources):
        raise InputError("sources: a sha256 must be 64 hexadecimal digits, in lower case")
    names = {source.look.media for source in trajectory.sources}
    if len(names) < len(trajectory.sources):
        raise InputError("sources: two files have the same name")
    for path in (trajectory.steps, *trajectory.other_paths):
        if len(path) > MAX_STEPS:
            raise InputError(f"a path has {len(path)} steps, and the limit is {MAX_STEPS}")
        for number, step in enumerate(path, start=1):
            if step.result.status != "failed" and (fault := fault_of(step, names)):
                raise InputError(f"step {number}: {fault}")
    if unknown := [event.media for event in trajectory.events if event.media not in names]:
        raise InputError(f"events: there is no file named {unknown[0]!r}")
    if beyond := [number for number in trajectory.wrong_results if not 1 <= number <= len(trajectory.steps)]:
        raise InputError(f"wrong_results: there is no step {beyond[0]}")
    try:
        kept = Trajectory.model_validate_json(trajectory.model_dump_json(exclude_none=True)) == trajectory
    except ValueError:
        kept = False
    if not kept:
        raise InputError("it holds a number that is not finite, or is nested too deeply")
