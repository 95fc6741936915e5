from pathlib import Path

import ffmpeg
import numpy as np
from PIL import Image

from analysis.agent import investigate
from analysis.policies.playbook import Playbook
from analysis.records import Run
from tests.footage import people_picture
from tests.tools.scenes import run
from tool_runtime.media.source import library_of
from tool_runtime.vision.weapon_words import holding

PISTOL = "eval/weapon/labia_158.jpg"
PISTOL_XY = (860, 496)


def test_unarmed_people_are_clear(tmp_path: Path) -> None:
    assert run("detect_weapon", people_picture(tmp_path / "street.jpg")).status == "not_found"


def test_the_result_and_the_report_say_when_some_people_got_no_close_look(tmp_path: Path) -> None:
    street = people_picture(tmp_path / "street.png")
    Image.fromarray(np.tile(np.asarray(Image.open(street))[380:920], (2, 2, 1))).save(crowd := tmp_path / "crowd.png")
    assert not run("detect_weapon", street).limits
    *_, report = investigate("Is anyone armed?", library_of([crowd]), Playbook())
    assert isinstance(report, Run)
    assert "Only the 6 largest of" in report.steps[0].result.summary
    assert "In the check for weapons, only the 6 largest of" in report.answer


def test_the_box_is_on_the_pistol(shared: Path) -> None:
    [finding] = run("detect_weapon", shared / PISTOL).findings
    assert finding.box
    x1, y1, x2, y2 = finding.box
    assert x1 < PISTOL_XY[0] < x2 and y1 < PISTOL_XY[1] < y2
    assert x2 - x1 < 400


def test_an_empty_outstretched_hand_is_clear(shared: Path) -> None:
    assert run("detect_weapon", shared / "eval/weapon/labia_204.jpg").status == "not_found"


def test_a_pistol_drawn_in_a_still_scene_is_found_at_its_time(shared: Path, tmp_path: Path) -> None:
    stills = [shared / "eval/weapon/labia_189.jpg", shared / PISTOL]
    parts = [ffmpeg.input(str(still), loop=1, t=3, r=5).filter("scale", 960, 540) for still in stills]
    ffmpeg.concat(*parts).output(str(tmp_path / "drawn.mp4"), pix_fmt="yuv420p", preset="veryfast").run(quiet=True)
    [finding] = run("detect_weapon", tmp_path / "drawn.mp4").findings
    assert 2 <= finding.start_s <= 3.5 and finding.end_s > 5


def test_a_thing_that_is_asked_about_stops_counting_as_harmless() -> None:
    assert "a person holding a bottle" in holding().negative
    assert "a person holding a bottle" not in holding(["broken bottle"]).negative
