from collections.abc import Sequence
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from tests.footage import people_clip, people_picture
from tool_runtime.media.source import library_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool

BUS = (0, 220, 810, 760)


def match(query: Path, media: Sequence[Path]) -> ToolResult:
    given = {"query": query.name, "media": [path.name for path in media]}
    return run_tool("match_vehicle", given, library_of([query, *media]))


@pytest.fixture(scope="module")
def bus(tmp_path_factory: pytest.TempPathFactory) -> Path:
    street = people_picture(tmp_path_factory.mktemp("vehicles") / "street.jpg")
    ImageOps.contain(Image.open(street).crop(BUS), (240, 240)).save(crop := street.with_name("bus.png"))
    return crop


def test_same_paint_ranks_above_the_same_shape_in_other_paint(bus: Path, tmp_path: Path) -> None:
    ImageOps.mirror(Image.open(bus)).resize((150, 100)).save(again := tmp_path / "again.jpg")
    Image.merge("RGB", Image.open(bus).split()[::-1]).save(repainted := tmp_path / "repainted.png")
    result = match(bus, [repainted, again])
    assert result.findings[0].media == "again.jpg"
    assert "a candidate for a person to confirm" in result.summary


def test_vehicle_in_a_video_is_one_finding_over_its_span(bus: Path, tmp_path: Path) -> None:
    found = match(bus, [people_clip(tmp_path / "street.mp4", 2)]).findings[0]
    assert (found.label, found.start_s) == ("possible match (bus)", 0)
    assert found.end_s >= 1.5
    assert found.box and found.box[2] - found.box[0] > 300


def test_people_in_a_picture_are_no_candidates(bus: Path, tmp_path: Path) -> None:
    Image.open(bus.with_name("street.jpg")).crop((0, 760, 810, 1080)).save(legs := tmp_path / "legs.png")
    result = match(bus, [legs])
    assert (result.status, result.candidates) == ("not_found", [])


def test_other_real_vehicles_are_ranked_without_ties_and_not_matched(bus: Path, shared: Path) -> None:
    result = match(bus, sorted((shared / "eval/vehicle_reid").glob("test_*_c2.jpg"))[:12])
    scores = [candidate.score for candidate in result.candidates or ()]
    assert not result.findings
    assert len(set(scores)) == 10
    assert scores == sorted(scores, reverse=True)
