"""The labelled collection of one clip saved in many ways."""

import csv

import pytest

from analysis.agent import investigate
from analysis.policies.load import load_policy
from tool_runtime.errors import MediaError
from tool_runtime.index.probe import probe_of
from tool_runtime.media.source import library_of


def outcome(path, row):
    """What we make of the file, in the columns of `expected.csv`. A value within tolerance is given as expected."""
    try:
        library = library_of([path])
        probe = probe_of(library[path.name])
    except MediaError:
        return dict.fromkeys(["width", "height", "duration_s", "frames", "fire_starts_s"], "") | {"outcome": "refuse"}
    *_, run = investigate("Is there a fire?", library, load_policy("playbook"))
    start_s = min((finding.start_s for finding in run.findings if finding.hazard == "fire"), default="")
    on_time = start_s != "" and start_s == pytest.approx(float(row["fire_starts_s"] or "nan"), abs=0.5)
    return {
        "outcome": "inconclusive" if run.verdict == "inconclusive" else "warn" if probe.warnings else "read",
        "width": str(probe.width),
        "height": str(probe.height),
        "duration_s": str(probe.duration_s) if probe.kind == "video" else "",
        "frames": str(probe.frames) if probe.kind == "video" else "",
        "fire_starts_s": row["fire_starts_s"] if on_time else start_s,
    }


def test_every_awkward_file_gives_its_expected_result(shared):
    with (shared / "awkward/expected.csv").open(encoding="utf-8") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    assert {name: row | outcome(shared / "awkward" / name, row) for name, row in rows.items()} == rows
