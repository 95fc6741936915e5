"""A labelled folder: its files, and a `labels.csv` with `file`, `label`, `group` and `extra` (JSON)."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tool_runtime.errors import InputError
from tool_runtime.results import ToolResult
from tool_runtime.tools.by_path import with_library
from tool_runtime.tools.runner import run_tool


@dataclass(frozen=True)
class Row:
    path: Path
    label: str
    group: str
    extra: dict[str, Any]


def read_rows(folder: Path) -> list[Row]:
    labels, rows = folder / "labels.csv", []
    with labels.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        try:
            if missing := {"file", "label"} - set(reader.fieldnames or ()):
                raise ValueError(f"the header has no {' or '.join(sorted(missing))} column (separate them by commas)")
            for line in reader:
                name, label = line["file"].strip(), line["label"].strip()
                if not name and not label:
                    continue
                if not name or not (folder / name).exists():
                    raise ValueError(f"there is no file named {name!r}")
                rows.append(Row(folder / name, label, line.get("group") or name, json.loads(line.get("extra") or "{}")))
        except (ValueError, csv.Error) as error:
            raise InputError(f"{labels}, line {reader.line_num}: {error}") from error
    if not rows:
        raise InputError(f"{labels}: it lists no files")
    return rows


def call(tool: str, **given: object) -> ToolResult:
    """Run a tool as `vto tool` does. A failure stops the evaluation, since it would pass for a plain miss."""
    result = run_tool(tool, *with_library(given))
    if result.status == "failed":
        raise InputError(f"{tool}: {result.summary}")
    return result
