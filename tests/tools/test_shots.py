from pathlib import Path

import ffmpeg
import pytest

from tests.footage import people_clip
from tool_runtime.footage import Footage
from tool_runtime.media.source import Media
from tool_runtime.vision.fights import windows_in
from tool_runtime.vision.shots import shots_in


def test_a_cut_is_timed_between_two_samples(tmp_path: Path) -> None:
    street = ffmpeg.input(str(people_clip(tmp_path / "street.mp4", 2))).filter("fps", 10).trim(end=1.7)
    bars = ffmpeg.input("smptebars=s=640x360:r=10:d=1", f="lavfi")
    ffmpeg.concat(street, bars).output(str(tmp_path / "cut.mp4")).run(quiet=True)
    first, second = shots_in(Footage.whole(Media.from_path(tmp_path / "cut.mp4")))
    assert first[1] == second[0] == pytest.approx(1.7, abs=0.11)
    assert len(shots_in(Footage.whole(Media.from_path(tmp_path / "street.mp4")))) == 1


def test_windows_cover_the_span_and_never_leave_their_shot() -> None:
    assert windows_in((3, 4.5), (0, 20)) == [(3, 4.5)]
    assert windows_in((3, 20), (0, 8)) == [(3, 5), (5, 7), (6, 8)]
