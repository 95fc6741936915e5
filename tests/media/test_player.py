"""What Chromium shows of a proxy at a cited time."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.e2e.pages import chromium
from tests.media.numbered import RATE, VARIANTS, X264, ffmpeg, master, number_on, saved_as, variant
from tool_runtime.media.frames import frames_at
from tool_runtime.media.proxy import make_proxy
from tool_runtime.media.source import Media

SEEK = """(at) => new Promise((done, fail) => {
    const video = document.querySelector("video");
    setTimeout(() => fail(new Error(video.error?.message ?? "the seek never ended")), 20_000);
    video.onseeked = () => requestAnimationFrame(() => requestAnimationFrame(done));
    video.currentTime = at;
})"""


@pytest.fixture(scope="module")
def page():
    with chromium() as browser:
        yield browser.new_page()


def assert_player_agrees(page, path, tmp_path, times_s):
    media = Media.from_path(path)
    make_proxy(media, tmp_path / "proxy.mp4")
    (tmp_path / "player.html").write_text('<video src="proxy.mp4" width="320" muted></video>')
    page.goto((tmp_path / "player.html").as_uri())
    frames = list(frames_at(media, times_s))
    assert len(frames) == len(times_s)
    for frame in frames:
        page.evaluate(SEEK, frame.at_s + 0.004)
        shown = Image.open(io.BytesIO(page.locator("video").screenshot())).convert("RGB")
        assert number_on(np.asarray(shown)) == number_on(frame.rgb)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_player_shows_the_cited_frame(page, folder, tmp_path, name):
    assert_player_agrees(page, variant(folder, name), tmp_path, [37 / RATE, 163 / RATE])


@pytest.mark.parametrize("sound", ["", "-f lavfi -i sine=d=8 -af asetpts=PTS+gte(T\\,4)*60/TB -c:a aac"], ids=len)
def test_the_player_shows_the_cited_frame_after_a_gap(page, folder, tmp_path, sound):
    options = f"{sound} -vf setpts=PTS+gte(T\\,4)*60/TB -fps_mode passthrough {X264}"
    assert_player_agrees(page, saved_as(folder, f"paused{len(sound)}.mkv", options), tmp_path, [3.0, 64.0, 66.2])


def test_the_player_shows_the_cited_frame_of_a_trimmed_file(page, folder, tmp_path):
    ffmpeg("-ss", 2.4, "-i", master(folder), "-f", "lavfi", "-i", "sine=d=5", "-c:v", "copy", tmp_path / "trimmed.mp4")
    assert_player_agrees(page, tmp_path / "trimmed.mp4", tmp_path, [0.2, 3.0])
