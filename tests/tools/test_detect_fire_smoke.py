import subprocess
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.footage import FIRE_HEIGHT, FIRE_LEFT, FIRE_WIDTH, fire_clip, fire_frame, people_clip, people_frame
from tool_runtime.fire import sweep
from tool_runtime.fire.signs import Signs
from tool_runtime.footage import Footage
from tool_runtime.index.look import first_look
from tool_runtime.media.source import Media, library_of
from tool_runtime.results import Box, ToolResult
from tool_runtime.tools.runner import run_tool

FLAMES = (FIRE_LEFT, 0, FIRE_LEFT + FIRE_WIDTH, FIRE_HEIGHT)
INSET = (960, 480, 1160, 645)
INSET_FROM_S = 40.7


def detect(path: Path, **arguments: object) -> ToolResult:
    return run_tool("detect_fire_smoke", {"media": path.name, **arguments}, library_of([path]))


def centred_in(box: Box | None, outer: Box) -> bool:
    assert box
    return outer[0] < (box[0] + box[2]) / 2 < outer[2] and outer[1] < (box[1] + box[3]) / 2 < outer[3]


@pytest.fixture(scope="module")
def burning(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return fire_clip(tmp_path_factory.mktemp("fire") / "bus.mp4", 3, fire_from_s=1.7)


@pytest.fixture(scope="module")
def small_fire(tmp_path_factory: pytest.TempPathFactory, burning: Path) -> Path:
    """A minute of a still street, with flames in a corner for long enough to fall on one sample only."""
    folder = tmp_path_factory.mktemp("small")
    Image.fromarray(people_frame()).resize((1280, 720)).save(folder / "street.png")
    inset = f"crop={FIRE_WIDTH}:{FIRE_HEIGHT}:{FIRE_LEFT}:0,scale=200:165,tpad=stop_mode=clone:stop_duration=0.8"
    graph = (
        f"[0]format=yuv420p,loop=299:1[street];[1]{inset},setpts=PTS-STARTPTS+{INSET_FROM_S}/TB[fire];"
        f"[street][fire]overlay={INSET[0]}:{INSET[1]}:eof_action=pass"
    )
    inputs = ["-framerate", "5", "-i", folder / "street.png", "-ss", "1.8", "-i", burning]
    output = ["-preset", "ultrafast", "-g", "300", folder / "small.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", *map(str, [*inputs, "-filter_complex", graph, *output])], check=True)
    return folder / "small.mp4"


def test_a_fire_is_timed_and_boxed(burning: Path) -> None:
    (fire,) = detect(burning).findings
    assert (fire.label, fire.hazard) == ("fire", "fire")
    assert fire.start_s == pytest.approx(1.7, abs=0.15)
    assert centred_in(fire.box, FLAMES)


def test_the_result_says_when_the_zooms_ran_out(small_fire: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sweep, "ZOOMS", 0)
    assert "not looked at closely" in detect(small_fire, start_s=1).summary


def test_the_first_look_hints_at_a_fire(burning: Path) -> None:
    assert [hint.hazard for hint in first_look(Media.from_path(burning)).hints].count("fire") == 1


def test_the_time_before_a_fire_is_clear(burning: Path) -> None:
    assert detect(burning, end_s=1.5).status == "not_found"


def test_a_calm_street_is_clear_and_raises_no_hint(tmp_path: Path) -> None:
    calm = people_clip(tmp_path / "calm.mp4", 2)
    assert detect(calm).status == "not_found"
    assert "fire" not in [hint.hazard for hint in first_look(Media.from_path(calm)).hints]


def test_a_brief_fire_too_small_for_the_whole_frame_is_found_by_zooming(small_fire: Path) -> None:
    assert Signs.of(Footage.whole(Media.from_path(small_fire)).samples.embeddings).scores().max() < 0.5
    (fire,) = detect(small_fire).findings
    assert fire.start_s == pytest.approx(INSET_FROM_S, abs=0.4)
    assert centred_in(fire.box, INSET)


def test_a_fire_in_a_picture_is_boxed(tmp_path: Path) -> None:
    Image.fromarray(fire_frame()).save(tmp_path / "fire.jpg")
    (fire,) = detect(tmp_path / "fire.jpg").findings
    assert (fire.start_s, fire.end_s) == (0, 0)
    assert centred_in(fire.box, FLAMES)


def test_something_orange_is_not_a_fire(tmp_path: Path) -> None:
    picture = Image.fromarray(people_frame())
    ImageDraw.Draw(picture).polygon([(300, 340), (380, 340), (340, 200)], (255, 130, 20))
    picture.save(tmp_path / "cone.jpg")
    assert detect(tmp_path / "cone.jpg").status == "not_found"


def test_smoke_without_flames_is_called_smoke(shared: Path) -> None:
    findings = detect(shared / "eval/fire/teerapong_smoke.mp4", end_s=3).findings
    assert [(finding.label, finding.box is not None) for finding in findings] == [("smoke", True)]


def test_a_steady_orange_lamp_is_not_a_fire(shared: Path) -> None:
    assert detect(shared / "eval/violence/nofi118.mp4").status == "not_found"
