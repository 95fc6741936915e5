import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageEnhance, ImageOps

from tests.footage import people_picture
from tool_runtime.footage import Footage
from tool_runtime.matching.by_appearance import search
from tool_runtime.matching.kinds import PERSON_KIND
from tool_runtime.media.source import Media, library_of
from tool_runtime.results import Box, ToolResult
from tool_runtime.tools.runner import run_tool

PALE_COAT, DARK_COAT = (45, 395, 250, 905), (218, 402, 348, 862)
HURRIED = replace(PERSON_KIND, views_per_s=0.05)


def match(query: Path, media: Sequence[Path], **arguments: object) -> ToolResult:
    given = {"query": query.name, "media": [path.name for path in media], **arguments}
    return run_tool("match_person", given, library_of([query, *media]))


def saved(picture: Image.Image, path: Path, side_px: int = 200) -> Path:
    ImageOps.contain(picture, (side_px, side_px)).save(path)
    return path


def holds_centre_of(box: Box | None, other: Box) -> bool:
    return box is not None and box[0] < (other[0] + other[2]) / 2 < box[2]


@pytest.fixture(scope="module")
def street(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return people_picture(tmp_path_factory.mktemp("people") / "street.jpg")


@pytest.fixture(scope="module")
def pale(street: Path) -> Path:
    return saved(Image.open(street).crop(PALE_COAT), street.with_name("pale.png"))


@pytest.fixture(scope="module")
def dark(street: Path) -> Path:
    return saved(Image.open(street).crop(DARK_COAT), street.with_name("dark.png"))


def test_crop_is_found_mirrored_smaller_and_darker_and_used_whole(pale: Path, dark: Path, tmp_path: Path) -> None:
    changed = ImageEnhance.Brightness(ImageOps.mirror(Image.open(pale))).enhance(0.7)
    again = saved(changed, tmp_path / "again.jpg", 128)
    result = match(pale, [dark, again])
    assert [(found.media, found.box) for found in result.findings] == [("again.jpg", (0, 0, *Image.open(again).size))]
    assert [candidate.media for candidate in result.candidates or ()] == ["again.jpg", "dark.png"]
    assert "a candidate for a person to confirm" in result.summary


def test_someone_similar_is_neither_matched_nor_ruled_out(pale: Path, dark: Path) -> None:
    result = match(pale, [dark])
    assert result.status == "inconclusive"
    assert result.candidates and 0 < result.candidates[0].score == pytest.approx(result.score, abs=1e-4)


def test_person_is_picked_out_of_a_wide_picture(dark: Path, street: Path) -> None:
    (found,) = match(dark, [street]).findings
    assert holds_centre_of(found.box, DARK_COAT)


def test_wide_query_stands_for_its_largest_person_and_says_so(street: Path, pale: Path, dark: Path) -> None:
    result = match(street, [dark, pale])
    assert [found.media for found in result.findings] == ["pale.png"]
    assert "largest of" in result.summary


@pytest.mark.parametrize("size", [(60, 150), (640, 360), (1, 1)])
def test_query_that_shows_nobody_matches_not_even_itself(size: tuple[int, int], tmp_path: Path) -> None:
    Image.new("RGB", size, "grey").save(blank := tmp_path / "blank.png")
    assert match(blank, [blank]).status == "inconclusive"


def test_black_and_white_picture_cannot_rule_a_person_out(pale: Path, dark: Path, tmp_path: Path) -> None:
    result = match(pale, [saved(Image.open(dark).convert("L"), tmp_path / "night.png")])
    assert result.status == "inconclusive"
    assert "without colour" in result.summary


def test_someone_passed_over_in_a_crowd_is_still_found_by_their_colours(dark: Path, street: Path) -> None:
    (found,) = search(Footage.whole(Media.from_path(street)), HURRIED, Media.from_path(dark)).findings
    assert holds_centre_of(found.box, DARK_COAT)


def test_people_passed_over_in_a_crowd_leave_a_doubt(dark: Path, street: Path, tmp_path: Path) -> None:
    stranger = saved(ImageOps.invert(Image.open(dark)), tmp_path / "stranger.png")
    evidence = search(Footage.whole(Media.from_path(street)), HURRIED, Media.from_path(stranger))
    assert not evidence.findings
    assert "may not have been compared" in (evidence.doubt or "")


def test_one_person_taking_anothers_place_is_a_finding_over_their_own_span(
    pale: Path, dark: Path, tmp_path: Path
) -> None:
    for number, person in enumerate((pale, dark, dark)):
        scene = Image.new("RGB", (480, 270), (150, 145, 140))
        scene.paste(Image.open(person), (200, 40))
        scene.save(tmp_path / f"{number}.png")
    clip = tmp_path / "swap.mp4"
    options = ["-r", "10", "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", "-r", "1/6", "-i", tmp_path / "%d.png", *options, clip], check=True)
    (found,) = match(dark, [clip]).findings
    assert 6 <= found.start_s <= 12
    assert found.start_s <= found.at_s <= found.end_s == pytest.approx(18, abs=1)
    assert not match(dark, [clip], end_s=4).findings
    assert "must be a picture" in match(clip, [dark]).summary


def test_person_cropped_from_real_video_is_found_there_and_not_in_another(shared: Path, tmp_path: Path) -> None:
    hall, field = (shared / "eval/benign" / name for name in ("intel_one-by-one-person.mp4", "sud_walking.mp4"))
    (frame,) = Footage(Media.from_path(hall), (0, 0), {}).frames([12.0])
    Image.fromarray(frame.rgb).crop((375, 10, 520, 370)).save(query := tmp_path / "cardigan.png")
    result = match(query, [hall], end_s=32)
    assert any(found.start_s <= 12 <= found.end_s for found in result.findings)
    assert all(found.end_s < 21 for found in result.findings)
    assert any(candidate.start_s > 21 for candidate in result.candidates or ())
    assert match(query, [field], end_s=2).status == "not_found"
