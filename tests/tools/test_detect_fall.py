from pathlib import Path

import numpy as np
import pytest

from tests.footage import people_picture
from tests.tools.scenes import look, run
from tool_runtime.media.frames import jpeg_at
from tool_runtime.media.source import Media
from tool_runtime.vision.descents import descents_in
from tool_runtime.vision.falls import FALL_DROP
from tool_runtime.vision.people import Person

FALL = "eval/fall/gmdcsa_s1_fall13.mp4"


def going_down(over_s: float) -> dict[float, list[Person]]:
    """Someone 180 px tall goes from standing to lying, beside someone who stays standing."""
    seen = {}
    for at_s in np.arange(0, 8, 0.25).tolist():
        down = float(np.clip((at_s - 1) / over_s, 0, 1))
        boxes = np.array([(100, 140 * down, 150 + 130 * down, 180), (300, 0, 350, 180)], np.float32)
        seen[at_s] = [Person(at_s, box, 0.9) for box in boxes]
    return seen


def test_a_fall_is_one_steep_drop_of_one_person() -> None:
    [descent] = descents_in(going_down(over_s=0.75))
    assert descent.drop == pytest.approx(140 / 180, abs=0.01)
    assert descent.end_s == 1.75 and descent.seen_by(2).box[0] == 100


def test_lying_down_slowly_is_no_steep_drop() -> None:
    assert all(descent.drop < FALL_DROP for descent in descents_in(going_down(over_s=4)))


def test_people_on_their_feet_are_clear(tmp_path: Path) -> None:
    assert run("detect_fall", people_picture(tmp_path / "street.jpg")).status == "not_found"


def test_a_fall_is_hinted_at_and_found_from_its_start(shared: Path) -> None:
    [finding] = run("detect_fall", shared / FALL).findings
    assert finding.label == "fall" and finding.start_s < 1 and finding.box
    assert "fall" in look(shared / FALL)


def test_bending_to_pick_something_up_is_clear(shared: Path) -> None:
    assert run("detect_fall", shared / "eval/fall/gmdcsa_s1_adl16.mp4").status == "not_found"


def test_someone_on_the_floor_in_a_still_is_found(shared: Path, tmp_path: Path) -> None:
    still = tmp_path / "floor.jpg"
    still.write_bytes(jpeg_at(Media.from_path(shared / "eval/fall/gmdcsa_s1_fall15.mp4"), 5.5))
    assert [finding.label for finding in run("detect_fall", still).findings] == ["person down"]


def test_someone_on_the_floor_whom_the_detector_misses_is_no_all_clear(shared: Path, tmp_path: Path) -> None:
    still = tmp_path / "floor.jpg"
    still.write_bytes(jpeg_at(Media.from_path(shared / "eval/fall/gmdcsa_s4_adl21.mp4"), 3))
    assert run("detect_fall", still).status != "not_found"
