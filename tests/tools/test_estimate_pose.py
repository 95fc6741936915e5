from pathlib import Path

import ffmpeg
import numpy as np
import pytest
from PIL import Image

from tests.footage import people_picture
from tests.tools.scenes import run
from tool_runtime.models.pose import silhouette_cutter

MAN_XYXY = (50, 398, 245, 903)
"""The man in the light coat."""


@pytest.fixture
def street(tmp_path: Path) -> Path:
    return people_picture(tmp_path / "street.png")


def test_a_walkers_joints_run_from_head_to_foot_of_their_box(street: Path) -> None:
    findings = run("estimate_pose", street).findings
    [man] = [finding for finding in findings if finding.box and np.abs(np.subtract(finding.box, MAN_XYXY)).max() < 30]
    nose, shoulder, hip, knee, ankle = np.array(man.keypoints)[[0, 5, 11, 13, 15], 1]
    assert 400 < nose < shoulder < hip < knee < ankle and 820 < ankle < 910
    assert man.reason == "upright"


@pytest.mark.parametrize(("px_per_s", "posture"), [(0, "standing"), (150, "walking or running")])
def test_only_someone_who_stays_put_is_standing(street: Path, px_per_s: int, posture: str) -> None:
    man, clip = ffmpeg.input(str(street), loop=1, t=3, r=5).crop(30, 380, 220, 540), street.with_suffix(".mp4")
    ground = ffmpeg.input("color=gray:s=960x540:r=5:d=3", f="lavfi")
    ground.overlay(man, x=f"100+{px_per_s}*t").output(str(clip)).run(quiet=True)
    tallest = max(run("estimate_pose", clip).findings, key=lambda found: np.ptp(np.array(found.box)[1::2]))
    assert tallest.reason == posture


def test_an_empty_picture_has_no_poses(tmp_path: Path) -> None:
    Image.linear_gradient("L").save(tmp_path / "wall.png")
    assert run("estimate_pose", tmp_path / "wall.png").status == "not_found"


def test_someone_lying_on_their_side_is_posed(street: Path) -> None:
    x1, y1, x2, y2 = MAN_XYXY
    turned = np.ascontiguousarray(np.asarray(Image.open(street)).transpose(1, 0, 2))
    [pose] = silhouette_cutter().poses(turned, [(y1, x1, y2, x2)])
    assert pose.keypoints[0, 0] < 480 and pose.keypoints[15, 0] > 800


def test_the_mask_covers_the_body_and_not_the_street(street: Path) -> None:
    [pose] = silhouette_cutter().poses(np.asarray(Image.open(street)), [MAN_XYXY])
    assert pose.mask is not None
    left, top = pose.mask_corner_xy_px
    assert pose.mask[560 - top, 125 - left] and not pose.mask[430 - top, 230 - left]
    assert 0.2 < pose.mask.mean() < 0.6
