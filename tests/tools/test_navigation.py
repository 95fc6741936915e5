"""Finding the moment, on the real models."""

import subprocess
from pathlib import Path
from typing import Any

import pytest

from tests.footage import fire_clip, people_picture
from tool_runtime.media.source import library_of
from tool_runtime.navigation.query import Query
from tool_runtime.results import ToolResult
from tool_runtime.tools.runner import run_tool

FIRE_FROM_S = 3.2


def call(tool: str, path: Path, **arguments: Any) -> ToolResult:
    return run_tool(tool, {"media": path.name, **arguments}, library_of([path]))


@pytest.fixture(scope="module")
def burning(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return fire_clip(tmp_path_factory.mktemp("clips") / "street.mp4", 5, FIRE_FROM_S)


@pytest.fixture(scope="module")
def street(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return people_picture(tmp_path_factory.mktemp("pictures") / "street.jpg")


@pytest.fixture(scope="module")
def two_visits(street: Path) -> Path:
    """Ten minutes of a test card, but for the street from 200 s to 230 s and from 400 s to 420 s."""
    path = street.with_name("long.mp4")
    overlay = "[1]scale=240:320[street];[0][street]overlay=enable='between(t,200,229.9)+between(t,400,419.9)'"
    inputs = ["-f", "lavfi", "-i", "smptebars=s=240x320:r=1:d=600", "-i", str(street)]
    encode = ["-filter_complex", overlay, "-preset", "ultrafast", "-g", "2", "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *encode, str(path)], check=True)
    return path


@pytest.mark.parametrize(
    ("text", "words", "moment"),
    [
        ("When does the white van arrive?", "white van", "first"),
        ("a man in a hat walks into the shop", "man in a hat", "first"),
        ("a person come", "person", "first"),
        ("when did the red car drive off", "red car", "last"),
        ("the woman left the building", "woman", "last"),
        ("the car on the left", "car on the left", "best"),
        ("a bag left on a bench", "bag left on a bench", "best"),
        ("pile of leaves", "pile of leaves", "best"),
        ("man with a first aid kit", "man with a first aid kit", "best"),
    ],
)
def test_coming_and_going_is_told_from_the_thing_itself(text: str, words: str, moment: str) -> None:
    query = Query.of(text)
    assert (query.words, query.moment) == (words, moment)


def test_each_visit_is_its_own_segment(two_visits: Path) -> None:
    result = call("find_segment", two_visits, text="bus")
    edges_s = [edge_s for found in result.findings for edge_s in (found.start_s, found.end_s)]
    assert edges_s == pytest.approx([200, 229, 400, 419], abs=2)
    assert result.pictures[0].times_s == [found.at_s for found in result.findings]


@pytest.mark.parametrize(("text", "at_s"), [("when does the bus arrive?", 200), ("the bus leaves", 419)])
def test_the_first_and_last_sight_are_exact(two_visits: Path, text: str, at_s: float) -> None:
    result = call("find_frame", two_visits, text=text)
    assert [found.at_s for found in result.findings] == [at_s]
    assert result.pictures[0].times_s == [at_s]


def test_what_was_there_from_the_start_is_not_said_to_arrive(two_visits: Path) -> None:
    assert "already in view" in call("find_frame", two_visits, text="bus arrives", start_s=210).summary


def test_a_search_stays_within_its_span(two_visits: Path) -> None:
    assert call("find_segment", two_visits, text="bus", start_s=240, end_s=390).status == "not_found"


def test_a_thing_that_the_detector_has_no_word_for_is_found_and_is_no_hazard(burning: Path) -> None:
    (found,) = call("find_frame", burning, text="a bus on fire appears").findings
    assert found.at_s == pytest.approx(FIRE_FROM_S, abs=0.3)
    assert found.hazard is None


@pytest.mark.parametrize("tool", ["find_segment", "find_frame", "zoom"])
@pytest.mark.parametrize("text", ["horse", "red bus"])
def test_what_is_absent_is_not_found(street: Path, tool: str, text: str) -> None:
    result = call(tool, street, text=text)
    assert (result.status, result.findings, result.pictures) == ("not_found", [], [])


def test_a_search_needs_words(street: Path) -> None:
    result = call("find_segment", street, text=" ? ")
    assert result.status == "failed"
    assert "what to look for" in result.summary


def test_browsing_shows_and_tells_when_things_change(two_visits: Path) -> None:
    result = call("browse", two_visits)
    assert [round(found.at_s, -1) for found in result.findings] == [200, 230, 400, 420]
    assert any(200 <= at_s < 230 for at_s in result.pictures[0].times_s)
    assert "bus" in result.summary


def test_zoom_frames_what_the_words_name(street: Path) -> None:
    result = call("zoom", street, text="man in a beige coat")
    assert result.findings[0].box == pytest.approx((50, 400, 245, 905), abs=25)
    assert result.pictures[0].box is not None


def test_words_may_name_a_corner(street: Path) -> None:
    assert call("zoom", street, text="the top right corner").pictures[0].box == (405, 0, 810, 540)


@pytest.mark.parametrize("box", [[700, 1000, 900, 1200], "700, 1000, 900, 1200"])
def test_a_box_is_cut_at_the_edge_of_the_picture(street: Path, box: object) -> None:
    assert call("zoom", street, box=box).pictures[0].box == (700, 1000, 810, 1080)


@pytest.mark.parametrize("box", [[900, 0, 950, 50], [50, 50, 10, 10], [1, 2, 3], "the van", [0, 0, "inf", 9]])
def test_a_bad_box_fails_and_says_why(street: Path, box: object) -> None:
    result = call("enhance", street, box=box)
    assert result.status == "failed"
    assert "box" in result.summary


def test_a_real_car_is_caught_as_it_drives_in(shared: Path) -> None:
    clip = shared / "eval/benign/intel_car.mp4"
    assert call("find_frame", clip, text="when does the red car arrive?").findings[0].at_s == pytest.approx(15, abs=1)
    assert call("find_frame", clip, text="when does the yellow car arrive?").status == "not_found"
