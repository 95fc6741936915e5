import math
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageOps

from tests.footage import people_clip, people_picture
from tool_runtime.media.source import library_of
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool


@dataclass(frozen=True)
class Walker:
    """A drawn figure seen from the side. Lengths are shares of its height."""

    girth: float = 0.16
    hip: float = 0.5
    step: float = 0.2
    height_px: int = 150

    def frame(self, number: int) -> Image.Image:
        picture = Image.new("L", (400, 240))
        draw, size, x = ImageDraw.Draw(picture), self.height_px, 60 + 3 * number
        draw.ellipse((x - 0.06 * size, 20, x + 0.09 * size, 20 + 0.15 * size), 255)
        draw.line((x, 20 + 0.13 * size, x, 20 + self.hip * size), 255, round(self.girth * size))
        for side in (-1, 1):
            reach = side * self.step * size * math.sin(2 * math.pi * number / 26)
            draw.line((x, 15 + self.hip * size, x + reach, 20 + size), 255, round(0.08 * size))
        return picture

    def frames(self, count: int = 78, first: int = 0) -> list[Image.Image]:
        return [self.frame(first + number) for number in range(count)]


SLIM, STOUT = Walker(), Walker(girth=0.28, hip=0.6, step=0.13)


def folder(path: Path, frames: Sequence[Image.Image]) -> Path:
    path.mkdir()
    for number, frame in enumerate(frames):
        frame.save(path / f"{number}.png")
    return path


def match(query: Path, media: Sequence[Path], **arguments: object) -> ToolResult:
    given = {"query": query.name, "media": [path.name for path in media], **arguments}
    return run_tool("match_gait", given, library_of([query, *media], folders=True))


@pytest.fixture(scope="module")
def slim(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return folder(tmp_path_factory.mktemp("gait") / "slim", SLIM.frames())


def test_walker_is_found_going_the_other_way_and_nearer(slim: Path, tmp_path: Path) -> None:
    back = folder(tmp_path / "back", [ImageOps.mirror(f) for f in replace(SLIM, height_px=200).frames(first=7)])
    result = match(slim, [folder(tmp_path / "stout", STOUT.frames()), back])
    assert [found.media for found in result.findings] == ["back"]
    assert [candidate.media for candidate in result.candidates or ()] == ["back", "stout"]
    assert "a candidate for a person to confirm" in result.summary


def test_another_walker_is_not_found(slim: Path, tmp_path: Path) -> None:
    assert match(slim, [folder(tmp_path / "stout", STOUT.frames())]).status == "not_found"


def test_specks_empty_frames_stray_files_and_black_on_white_do_no_harm(slim: Path, tmp_path: Path) -> None:
    frames = [Image.new("L", (400, 240)), *SLIM.frames()]
    for frame in frames:
        ImageDraw.Draw(frame).rectangle((380, 220, 386, 226), 255)
    untidy = folder(tmp_path / "untidy", [ImageOps.invert(frame) for frame in frames])
    (untidy / "notes.txt").write_text("gate, Tuesday")
    assert match(slim, [untidy]).status == "found"


@pytest.mark.parametrize(
    "frames",
    [SLIM.frames(26), SLIM.frames(1), replace(SLIM, step=0).frames(), [Image.new("L", (40, 40))] * 60],
    ids=["two steps", "one frame", "gliding", "empty"],
)
def test_too_few_steps_on_either_side_is_inconclusive(frames: list[Image.Image], slim: Path, tmp_path: Path) -> None:
    few = folder(tmp_path / "few", frames)
    for result in (match(few, [slim]), match(slim, [few])):
        assert result.status == "inconclusive"
        assert "too few steps" in result.summary.lower()


def test_folders_without_silhouettes_are_refused(slim: Path, tmp_path: Path) -> None:
    empty, photographs = folder(tmp_path / "empty", []), folder(tmp_path / "photographs", [])
    people_picture(photographs / "1.jpg")
    assert "holds no silhouette frames" in match(slim, [empty]).summary
    assert "not a black-and-white silhouette" in match(slim, [photographs]).summary


def test_people_who_stand_in_a_video_or_a_picture_have_no_gait(tmp_path: Path) -> None:
    for still in (people_clip(tmp_path / "street.mp4", 2.5), people_picture(tmp_path / "street.jpg")):
        assert match(still, [still]).status == "inconclusive"


def test_walker_in_real_video_is_found_in_a_smaller_mirrored_copy(shared: Path, tmp_path: Path) -> None:
    walking, copy = shared / "eval/benign/sud_walking.mp4", tmp_path / "copy.mp4"
    options = ["-t", "5", "-vf", "hflip,scale=480:-2,fps=15"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", walking, *options, copy], check=True)
    (found,) = match(copy, [walking], end_s=5).findings
    assert found.box and found.end_s - found.start_s >= 2
    assert match(copy, [walking], end_s=1).status == "inconclusive"
