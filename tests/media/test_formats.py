import av
import numpy as np
import pytest

from tests.media.numbered import FRAMES, HEIGHT, RATE, VARIANTS, WIDTH, number_on, variant
from tool_runtime.index.probe import probe_of
from tool_runtime.index.scan import count_parts, scan
from tool_runtime.media.frames import frames_at
from tool_runtime.media.proxy import can_repackage, make_proxy
from tool_runtime.media.source import Media
from tool_runtime.media.track import track_of

WARNED = {"joined.ts": "jumps back", "motion_jpeg_stream.jpg": "is a guess"}


@pytest.fixture(scope="module", params=VARIANTS)
def media(request, folder):
    return Media.from_path(variant(folder, request.param))


class Numbers(dict):
    def see(self, at_s, rgb):
        self[at_s] = number_on(rgb)


def test_probe_gives_the_true_size_and_length(media):
    probe = probe_of(media)
    assert (probe.kind, probe.width, probe.height, probe.frames) == ("video", WIDTH, HEIGHT, FRAMES)
    assert probe.duration_s == pytest.approx(FRAMES / RATE, abs=0.025)
    assert WARNED[media.name] in probe.warnings[0] if media.name in WARNED else probe.warnings == []


@pytest.mark.parametrize("numbers", [[0], [199], [173], [24, 25, 26, 98, 99, 100, 151]], ids=str)
def test_a_time_gives_the_frame_shown_then(media, numbers):
    frames = list(frames_at(media, [(number + 0.5) / RATE for number in numbers]))
    assert [number_on(frame.rgb) for frame in frames] == numbers
    assert [frame.at_s for frame in frames] == pytest.approx([number / RATE for number in numbers], abs=0.011)


def test_scanning_in_parts_samples_the_whole_video_at_true_times(media, as_if_long):
    scans = [scan(media, part, Numbers) for part in range(count_parts(media))]
    seen = {at_s: number for numbers, _ in scans for at_s, number in numbers.items()}
    assert list(seen.values()) == [round(at_s * RATE) for at_s in seen]
    assert max(b - a for a, b in zip([0, *seen], [*seen, FRAMES / RATE], strict=True)) <= 2.05
    assert sum(health.frames for _, health in scans) == FRAMES
    assert not any(health.damaged for _, health in scans)


def test_the_proxy_keeps_the_clock_and_the_sound(media, tmp_path):
    make_proxy(media, tmp_path / "proxy.mp4")
    with av.open(tmp_path / "proxy.mp4") as proxy:
        sound = [stream.codec_context.name for stream in proxy.streams.audio]
        shown = [
            (round(frame.time * RATE), number_on(np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90)))
            for frame in proxy.decode(video=0)
        ]
    assert sound == ["aac"] * media.name.startswith(("g711", "aac"))
    ours = [(round(frame.at_s * RATE), number_on(frame.rgb)) for frame in frames_at(media, track_of(media).shown_s)]
    assert shown == ours
    assert len(shown) == FRAMES


@pytest.mark.parametrize("name", ["plain.mp4", "matroska.mkv", "late_clock.ts", "dahua.dav", "vp9.webm", "g711.mkv"])
def test_what_browsers_play_is_not_transcoded(folder, name):
    assert can_repackage(Media.from_path(variant(folder, name)))
