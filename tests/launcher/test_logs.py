import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp import logs
from webapp.launcher import log_files
from webapp.launcher.log_files import Keeper


@pytest.fixture(autouse=True)
def _short_logs(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(log_files, "MOST_BYTES", 100)


def test_log_is_rotated_under_a_writer_that_keeps_it_open(tmp_path: Path) -> None:
    keeper = Keeper(tmp_path, None)
    with (tmp_path / "web.log").open("ab", buffering=0) as log:
        for digit in b"01234567":
            log.write(bytes([digit]) * 101)
            keeper.round()
        log.write(b"short")
        keeper.round()
    kept = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert kept == {"web.log": "short"} | {f"web.log.{age}": str(8 - age) * 101 for age in range(1, 6)}


def test_each_new_line_is_echoed_once_as_json_without_secrets(tmp_path: Path) -> None:
    (tmp_path / "web.log").write_text("from the last start\n")
    echoed: list[str] = []
    keeper = Keeper(tmp_path, echoed.append)
    with (tmp_path / "web.log").open("ab", buffering=0) as log:
        for part in ("redis://:hunter2", "@host is down\n", logs.line(0, "web", "ours") + "\n", "after the cut\n"):
            log.write(part.encode())
            keeper.round()
    assert [json.loads(line)["message"] for line in echoed] == [
        "redis://[secret]@host is down",
        "ours",
        "after the cut",
    ]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["after the cut\n"]


@given(st.text())
def test_no_text_can_forge_a_second_line(text: str) -> None:
    (line,) = logs.line(0, "web", text).splitlines()
    assert json.loads(line)["message"] == logs.without_secrets(text)
