from pathlib import Path

import pytest
from PIL import Image

from tests.footage import people_picture
from tool_runtime.media.source import library_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool


def recognize(path: Path, **arguments: object) -> ToolResult:
    return run_tool("recognize_scene", {"media": path.name, **arguments}, library_of([path]))


@pytest.fixture(scope="module")
def street(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return people_picture(tmp_path_factory.mktemp("scene") / "street.jpg")


def test_a_street_is_named_without_being_suggested(street: Path) -> None:
    result = recognize(street)
    assert result.findings[0].label == "street"
    assert result.findings[0].hazard is None


@pytest.mark.parametrize("labels", [["cellar", "bus stop", "beach"], "cellar, bus stop, beach"])
def test_the_choice_is_made_among_the_given_labels(street: Path, labels: object) -> None:
    assert [finding.label for finding in recognize(street, labels=labels).findings] == ["bus stop"]


def test_an_empty_list_of_labels_is_refused(street: Path) -> None:
    result = recognize(street, labels=[])
    assert result.status == "failed"
    assert "labels" in result.summary


def test_a_black_picture_is_given_no_place(tmp_path: Path) -> None:
    Image.new("RGB", (320, 240)).save(tmp_path / "black.png")
    assert recognize(tmp_path / "black.png").status == "inconclusive"
