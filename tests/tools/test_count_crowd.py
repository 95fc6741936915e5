from pathlib import Path

import ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.footage import people_picture
from tool_runtime.crowd import curve
from tool_runtime.crowd.tiles import Tile
from tool_runtime.media.source import library_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool

WALKER = (235, 400, 350, 865)
"""One person in the photograph."""


def count(path: Path) -> ToolResult:
    return run_tool("count_crowd", {"media": path.name}, library_of([path]))


def square(folder: Path, columns: int, rows: int, height_px: int) -> Image.Image:
    """A paved square with rows of one walker."""
    walker = Image.open(people_picture(folder / "photograph.jpg")).crop(WALKER).resize((height_px * 2 // 7, height_px))
    picture = Image.new("RGB", (960, 540), (150, 145, 140))
    picture.paste((105, 110, 115), (0, 330, 960, 540))
    for column in range(columns):
        for row in range(rows):
            picture.paste(walker, (20 + column * 930 // columns, 15 + row * 520 // rows))
    return picture


def clip(folder: Path, pictures: list[Image.Image], seconds_each: int) -> Path:
    for number, picture in enumerate(pictures):
        picture.save(folder / f"{number}.png")
    frames = ffmpeg.input(str(folder / "%d.png"), framerate=f"1/{seconds_each}")
    frames.output(str(folder / "square.mp4"), pix_fmt="yuv420p", r=2).run(quiet=True)
    return folder / "square.mp4"


def test_a_few_people_are_counted_exactly_and_each_boxed(tmp_path: Path) -> None:
    [peak] = count(people_picture(tmp_path / "street.jpg")).findings
    assert (peak.count, len(peak.boxes or ()), peak.reason) == (4, 4, None)


def test_an_empty_scene_says_so(tmp_path: Path) -> None:
    square(tmp_path, 0, 0, 100).save(tmp_path / "empty.png")
    result = count(tmp_path / "empty.png")
    assert (result.status, result.summary) == ("not_found", "No people found.")
    assert result.score < 0.5


def test_a_crowd_too_large_for_one_look_is_estimated(tmp_path: Path) -> None:
    square(tmp_path, 10, 4, 110).save(tmp_path / "crowd.png")
    result = count(tmp_path / "crowd.png")
    assert result.findings[0].count == pytest.approx(40, rel=0.2)
    assert "estimate" in result.summary


def test_the_timeline_times_the_peak_is_the_count_at_each_moment(tmp_path: Path) -> None:
    result = count(clip(tmp_path, [square(tmp_path, people, 1, 300) for people in (0, 4, 2)], 6))
    peak = result.findings[0]
    assert peak.count == 4
    assert 6 <= peak.at_s < 12
    times_s, shares = np.transpose(result.timeline["square.mp4"])
    assert (4 * np.interp([3, 9, 15], times_s, shares)).tolist() == [0, 4, 2]


def test_crowded_moments_left_uncounted_are_owned_up_to(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(curve, "LOOKS", 0)
    result = count(clip(tmp_path, [square(tmp_path, columns, 3, 150) for columns in (6, 7)], 3))
    assert "the true peak may be higher" in result.summary


def test_a_real_crowd_of_hundreds_is_counted(shared: Path) -> None:
    assert count(shared / "eval/crowd/shtB_093.jpg").findings[0].count == pytest.approx(217, rel=0.3)


@given(st.integers(0, 63), st.integers(1, 63))
def test_every_head_belongs_to_exactly_one_tile(x: int, y: int) -> None:
    box = np.divide([[x - 1, y, x + 1, y + 9]], 64).astype(np.float32)
    first, *others = Tile().quarters()
    assert sum(tile.owns(box).item() for tile in (*first.quarters(), *others)) == 1


def test_legs_that_reach_into_a_tile_are_not_a_person() -> None:
    legs = np.array([[0.1, 0.0, 0.2, 0.2]], np.float32)
    assert not Tile(1, 0, 0).owns(legs).item()
