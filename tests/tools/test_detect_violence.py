from pathlib import Path

import ffmpeg

from tests.footage import people_clip, people_picture
from tests.tools.scenes import look, run
from tool_runtime.media.source import library_of
from tool_runtime.results import Finding, ToolResult
from tool_runtime.tools.runner import run_tool


def test_a_calm_street_is_clear(tmp_path: Path) -> None:
    assert run("detect_violence", people_clip(tmp_path / "street.mp4", 3)).status == "not_found"


def test_a_calm_photograph_is_clear(tmp_path: Path) -> None:
    assert run("detect_violence", people_picture(tmp_path / "street.jpg")).status == "not_found"


def test_a_fight_is_hinted_at_and_found_with_its_fighters(shared: Path) -> None:
    fight = shared / "eval/violence/fi051.mp4"
    [finding] = run("detect_violence", fight).findings
    assert finding.box and len(finding.boxes or []) >= 2
    assert "violence" in look(fight)


def test_a_brief_fight_in_calm_footage_is_found_at_its_time(shared: Path, tmp_path: Path) -> None:
    calm = ffmpeg.input(str(shared / "eval/benign/intel_one-by-one-person.mp4"), t=7)
    parts = [
        part.filter("fps", 10).filter("setsar", 1)
        for part in (calm, ffmpeg.input(str(shared / "eval/violence/fi051.mp4")))
    ]
    ffmpeg.concat(*parts).output(str(tmp_path / "joined.mp4"), preset="veryfast").run(quiet=True)
    [finding] = run("detect_violence", tmp_path / "joined.mp4").findings
    assert 6 <= finding.start_s <= finding.at_s and 7 <= finding.at_s <= 9.5


def test_one_person_falling_is_not_a_fight(shared: Path) -> None:
    assert run("detect_violence", shared / "eval/fall/gmdcsa_s1_fall14.mp4").status == "not_found"


def test_an_earlier_pose_step_finds_a_fight_that_stronger_movement_hides(shared: Path, tmp_path: Path) -> None:
    clip = tmp_path / "hidden.mp4"
    fight = ffmpeg.input(str(shared / "eval/violence/fi051.mp4"), t=2).filter("scale", 384, 216)
    flicker = ffmpeg.input("nullsrc=s=8x6:r=30:d=2,geq=random(1)*255:128:128", f="lavfi").filter("scale", 216, 216)
    beside = ffmpeg.overlay(fight.filter("pad", 860, 216), flicker, x=644)
    beside.output(str(clip), pix_fmt="yuv420p", preset="veryfast").run(quiet=True)
    pair = [
        Finding(label="person", score=1, media=clip.name, start_s=0, end_s=2, at_s=1, box=box)
        for box in ((140, 30, 210, 170), (190, 30, 270, 170))
    ]
    poses = ToolResult(tool="estimate_pose", status="found", summary="", findings=pair)
    chained = run_tool("detect_violence", {"media": clip.name, "pose": "step 1"}, library_of([clip]), [poses])
    assert (run("detect_violence", clip).status, chained.status) == ("not_found", "found")
