import av
import pytest
from PIL import Image

from benchmarks.damaged.trial import trial
from tests.media.numbered import RATE, X264, ffmpeg, master, number_on, picture, saved_as, variant
from tool_runtime.errors import MediaError
from tool_runtime.index.load import index_of
from tool_runtime.index.probe import probe_of
from tool_runtime.media.frames import frames_at
from tool_runtime.media.proxy import make_proxy
from tool_runtime.media.source import Media
from tool_runtime.spans import merge


def packet_places(path):
    with av.open(path) as container:
        return [packet.pos for packet in container.demux(video=0) if packet.size]


def written(path, content):
    path.write_bytes(content)
    return Media.from_path(path)


def unseen(media):
    return [(stretch.start_s, stretch.end_s, stretch.why) for stretch in index_of(media).unseen]


@pytest.fixture(params=["short", "long"])
def either_length(request):
    if request.param == "long":
        request.getfixturevalue("as_if_long")


@pytest.mark.parametrize("name", ["plain.mp4", "matroska.mkv", "late_clock.ts", "fragmented.mp4"])
def test_a_bad_sector_is_reported_and_later_frames_keep_their_times(folder, tmp_path, name, either_length):
    path = variant(folder, name)
    content, places = bytearray(path.read_bytes()), packet_places(path)
    content[places[82] : places[90]] = bytes(places[90] - places[82])
    media = written(tmp_path / name, content)

    assert probe_of(media).warnings
    assert any(start_s <= 3.5 <= end_s and end_s - start_s <= 1.1 for start_s, end_s, _ in unseen(media))
    assert [number_on(frame.rgb) for frame in frames_at(media, [5.0])] == [5 * RATE]
    make_proxy(media, tmp_path / "proxy.mp4")
    with av.open(tmp_path / "proxy.mp4") as proxy:
        assert [number_on(f.to_ndarray(format="rgb24")) for f in proxy.decode(video=0) if f.time == 5] == [5 * RATE]


@pytest.mark.parametrize(
    "name, options", [("indexed.mp4", "-c copy -movflags faststart"), ("whole.mkv", "-c copy"), ("whole.avi", "-q:v 3")]
)
def test_the_missing_end_of_an_interrupted_copy_is_not_examined(folder, tmp_path, name, options):
    path = saved_as(folder, name, options)
    media = written(tmp_path / name, path.read_bytes()[: packet_places(path)[125] + 20])
    assert probe_of(media).duration_s == pytest.approx(5.0, abs=0.05)
    assert unseen(media)[-1] == (pytest.approx(5.0, abs=0.05), 8.0, "the picture is missing, as the file is cut short")


@pytest.mark.parametrize("name", ["gap.mkv", "gap.mp4", "gap.ts"])
def test_a_gap_keeps_its_length(folder, name):
    options = f"-vf setpts=PTS+gte(T\\,4)*60/TB -fps_mode passthrough {X264} -bf 0"
    media = Media.from_path(saved_as(folder, name, options))
    assert probe_of(media).gaps == [(4.0, 64.0)]
    assert unseen(media) == [(4.0, 64.0, "nothing was recorded")]
    assert [number_on(frame.rgb) for frame in frames_at(media, [30.0, 65.0])] == [99, 125]


def test_a_blank_sector_inside_a_frame_that_is_not_decoded_is_reported(folder, tmp_path, as_if_long):
    path = saved_as(folder, "noisy.mp4", f"-vf noise=alls=30:allf=t {X264} -bf 0")
    content, place = bytearray(path.read_bytes()), packet_places(path)[85]
    content[place + 100 : place + 612] = bytes(512)
    assert unseen(written(tmp_path / "noisy.mp4", content)) == [(3.4, 4.0, "the recording is damaged")]


def test_a_time_lapse_has_no_gaps(folder):
    media = Media.from_path(saved_as(folder, "lapse.mkv", f"-vf setpts=PTS*100 -fps_mode passthrough {X264}"))
    assert probe_of(media).warnings == []


def test_frames_hidden_by_a_trim_are_not_counted(folder, tmp_path):
    ffmpeg("-ss", 2.4, "-i", master(folder), "-c", "copy", tmp_path / "trimmed.mp4")
    media = Media.from_path(tmp_path / "trimmed.mp4")
    assert (probe_of(media).frames, probe_of(media).warnings) == (140, [])
    assert [number_on(frame.rgb) for frame in frames_at(media, [0.0, 1.0])] == [60, 85]


def test_a_stream_that_starts_between_key_frames_counts_from_the_first_one(folder, tmp_path):
    path = variant(folder, "late_clock.ts")
    media = written(tmp_path / "late.ts", path.read_bytes()[packet_places(path)[10] :])
    assert probe_of(media).frames == 175
    assert [number_on(frame.rgb) for frame in frames_at(media, [0.0])] == [25]


@pytest.mark.parametrize("colour, why", [("black", "too dark"), ("blue", "blank")])
def test_a_dead_camera_is_not_examined_though_its_clock_ticks(folder, colour, why):
    dead = f"drawbox=c={colour}:t=fill:enable=between(t\\,3\\,6),drawbox=8:8:90:10:white:fill"
    media = Media.from_path(saved_as(folder, f"{colour}.mp4", f"-vf {dead} {X264}"))
    ((start_s, end_s, cause),) = unseen(media)
    assert 2.4 <= start_s <= 3 and 6 <= end_s <= 6.6 and why in cause


def test_a_second_camera_in_the_file_is_not_examined(folder):
    media = Media.from_path(saved_as(folder, "two.mkv", "-map 0 -map 0 -c copy"))
    assert [(u.what, u.start_s, u.end_s) for u in index_of(media).unseen] == [("the other video tracks", 0.0, 8.0)]


def test_a_second_that_the_demuxer_steps_over_is_not_examined(folder, tmp_path):
    path = saved_as(folder, "clusters.mkv", f"{X264} -bf 0 -cluster_time_limit 900")
    content, cluster = bytearray(path.read_bytes()), b"\x1f\x43\xb6\x75"
    content[content.rindex(cluster, 0, packet_places(path)[75]) + 3] ^= 1  # now an element that it does not know
    ((start_s, end_s, why),) = unseen(written(tmp_path / "skipped.mkv", content))
    assert 2.6 < start_s <= 3 and (end_s, why) == (4.0, "the recording is damaged")


def test_frames_lost_from_an_avi_put_all_later_times_in_doubt(folder, tmp_path):
    path = variant(folder, "motion_jpeg.avi")
    content, places = bytearray(path.read_bytes()), packet_places(path)
    content[places[75] - 8 : places[125] - 8] = bytes(places[125] - places[75])
    stretches = [(start_s, end_s) for start_s, end_s, _ in unseen(written(tmp_path / "holed.avi", content))]
    assert merge(stretches) == [(pytest.approx(3.0, abs=0.05), 8.0)]


@pytest.mark.parametrize("name", ["animation.gif", "no_cues.mkv"])
def test_a_cut_is_seen_in_a_file_that_states_no_length(folder, tmp_path, name):
    path = variant(folder, name)
    assert "cut short" in unseen(written(tmp_path / name, path.read_bytes()[: packet_places(path)[125] + 300]))[-1][2]


def test_a_picture_that_lost_its_lower_part_is_not_examined(tmp_path):
    Image.fromarray(picture(85)).save(whole := tmp_path / "whole.jpg")
    content = whole.read_bytes()
    assert unseen(Media.from_path(whole)) == []
    holed = written(tmp_path / "holed.jpg", content[: len(content) * 2 // 3] + content[-2:])
    assert unseen(holed) == [(0, 0, "the picture is damaged")]


def test_a_sample_of_seeded_damage_is_read_truly_or_refused(tmp_path):
    names = ["indexed.mp4", "matroska.mkv", "late_clock.ts", "motion_jpeg.avi", "photo.jpg", "photo.png"]
    outcomes = dict(trial(tmp_path, seed=1, numbers=range(1, 20), names=names))
    assert {path.name: outcome for path, outcome in outcomes.items() if outcome.is_fault} == {}
    assert {"in part", "refused"} <= {outcome.kind for outcome in outcomes.values()}


@pytest.mark.parametrize("name, options", [("start.mkv", "-c copy -cluster_time_limit 900"), ("start.avi", "-c mjpeg")])
def test_a_lost_start_is_not_taken_for_a_late_one(folder, tmp_path, name, options):
    path = saved_as(folder, name, options)
    content, places = bytearray(path.read_bytes()), packet_places(path)
    content[places[0] - 8 : places[74]] = bytes(places[74] - places[0] + 8)
    assert unseen(written(tmp_path / name, content))[0][0] == 0


def test_a_late_start_is_no_loss(folder):
    assert unseen(Media.from_path(saved_as(folder, "late.mkv", "-c copy -output_ts_offset 3"))) == []


def test_a_night_without_recording_keeps_its_length_in_the_proxy(folder, tmp_path):
    options = f"-vf setpts=PTS+gte(T\\,4)*50000/TB -fps_mode passthrough {X264} -bf 0"
    make_proxy(Media.from_path(saved_as(folder, "night.mkv", options)), tmp_path / "proxy.mp4")
    with av.open(tmp_path / "proxy.mp4") as proxy:
        assert [number_on(f.to_ndarray(format="rgb24")) for f in proxy.decode(video=0) if f.time == 50005] == [125]


def test_times_that_leave_a_video_no_length_are_refused(folder, tmp_path):
    content = bytearray(variant(folder, "motion_jpeg.avi").read_bytes())
    rate_at = content.index(b"strh") + 32
    content[rate_at : rate_at + 4] = (2**31 - 1).to_bytes(4, "little")
    with pytest.raises(MediaError, match="frames a second"):
        probe_of(written(tmp_path / "instant.avi", content))


def test_frames_that_a_damaged_length_hides_are_not_examined(folder, tmp_path):
    content = bytearray(master(folder).read_bytes())
    length_at = content.rindex(b"elst") + 12
    content[length_at : length_at + 4] = (500).to_bytes(4)
    assert "frames are left out" in unseen(written(tmp_path / "hidden.mp4", content))[0][2]
