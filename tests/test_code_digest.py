from pathlib import Path

import pytest

from tool_runtime import code_digest as digests


@pytest.mark.parametrize(("name", "counts"), [("data/fire.txt", True), ("a.npz", True), ("__pycache__/a.pyc", False)])
def test_word_lists_and_weights_count_as_code_does(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, name: str, counts: bool
) -> None:
    monkeypatch.setattr(digests, "ROOT", tmp_path)
    (path := tmp_path / "package" / name).parent.mkdir(parents=True)
    found = set()
    for content in ("before", "after"):
        path.write_text(content)
        found.add(digests.code_digest.__wrapped__("package"))

    assert (len(found) == 2) == counts
