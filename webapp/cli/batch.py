"""JSON lines in, JSON lines out."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import typer
from pydantic import BaseModel, ValidationError

from tool_runtime.errors import InputError, ModelError

Line = TypeVar("Line", bound=BaseModel)


def run_batch(
    path: Path, line_type: type[Line], handle: Callable[[Line], BaseModel], failed: Callable[[str], BaseModel]
) -> None:
    """Print one result for each line that is not blank, in order. A bad line gets `failed(cause)`."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened: {error.strerror}") from error
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            result = handle(line_type.model_validate_json(line))
        except ValidationError as error:
            result = failed(f"{path.name}, line {number}: {_cause(error)}")
        except InputError as error:
            result = failed(f"{path.name}, line {number}: {error}")
        except ModelError:
            raise
        except Exception as error:
            result = failed(f"{path.name}, line {number}: {type(error).__name__}: {error}")
        typer.echo(result.model_dump_json(exclude_none=True).encode())  # UTF-8, whatever the locale


def _cause(error: ValidationError) -> str:
    return "; ".join(": ".join([*map(str, fault["loc"][:1]), fault["msg"]]) for fault in error.errors())
