import shutil

import numpy as np
import pytest

from tests.footage import people_picture
from tests.media.numbered import ffmpeg
from tool_runtime.home import home
from tool_runtime.index import plan
from tool_runtime.index.load import index_of
from tool_runtime.index.look import first_look
from tool_runtime.media.frames import jpeg_at
from tool_runtime.media.source import Media

RECORDER = "-t 130 -r 10 -c:v libx264 -preset ultrafast -pix_fmt yuv420p -sc_threshold 0"


@pytest.fixture(autouse=True)
def _as_if_large(monkeypatch):
    monkeypatch.setattr(plan, "SMALL_VIDEO_PIXELS", 0)


def quiet_video(folder, event, key_every_s=2, noise=4):
    """Two minutes of one noisy picture, with an orange patch on it during `event`."""
    patch = f"drawbox=40:60:120:90:orange:fill:enable='between(t,{event[0]},{event[1]})'"
    still = ("-r", 10, "-i", people_picture(folder / "scene.png"))
    picture = f"scale=320:180,format=yuv420p,loop=-1:1,noise=alls={noise}:allf=t,{patch}"
    ffmpeg(*still, "-vf", picture, *RECORDER.split(), "-g", key_every_s * 10, folder / "quiet.mp4")
    return Media.from_path(folder / "quiet.mp4")


@pytest.mark.parametrize(
    "event, key_every_s, noise",
    [((73.3, 76.3), 2, 4), ((73.3, 76.3), 10, 4), ((72.4, 73.4), 2, 0)],
    ids=["over a key frame", "with rare key frames", "between two key frames of a clean picture"],
)
def test_a_brief_event_is_embedded_and_most_of_the_quiet_is_not(tmp_path, event, key_every_s, noise):
    samples = index_of(quiet_video(tmp_path, event, key_every_s, noise)).samples
    assert any(event[0] <= at_s <= event[1] for at_s in samples.embedded_s)
    assert len(samples.embedded_s) < 12
    assert np.diff(samples.times_s).max() <= 2.01
    assert (samples.times_s - samples.embedded_s[samples.rows]).max() < 30


def test_a_change_where_two_parts_meet_is_noted_there(tmp_path):
    samples = index_of(quiet_video(tmp_path, (59.5, 100))).samples
    assert samples.times_s[samples.activity > 0.1].tolist() == [60.0, 102.0]


def test_the_first_look_reports_each_part_and_survives_losing_the_cache(tmp_path):
    media, done = quiet_video(tmp_path, (10, 14)), []
    look = first_look(media, lambda progress: done.append(progress.done))
    assert done == pytest.approx([1 / 3, 2 / 3, 1])
    assert [at_s for at_s, activity in look.activity if activity > 0.1] == [10.0, 16.0]
    shutil.rmtree(home() / "cache" / "media" / media.sha256)
    assert first_look(media, lambda _: None) == look
    assert jpeg_at(media, 100.0).startswith(b"\xff\xd8")
