import socket

import pytest
from PIL import Image

from tests.media.numbered import X264, ffmpeg, master, saved_as
from tool_runtime.errors import MediaError
from tool_runtime.index.probe import probe_of
from tool_runtime.media import limits
from tool_runtime.media.source import Media, library_of


def refusal(path):
    with pytest.raises(MediaError) as caught:
        probe_of(Media.from_path(path))
    assert str(caught.value).startswith(f"{path.name}: ")
    return caught.value.cause


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        (b"PK\x03\x04" + bytes(500), "archive"),
        (b"Notes from the night shift.\n" * 200, "not a video or picture"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_media_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "cam.mp4").write_bytes(content)
    assert cause in refusal(tmp_path / "cam.mp4")


def test_a_list_of_other_files_is_refused(folder):
    (folder / "list.mp4").write_text(f"ffconcat version 1.0\nfile {master(folder).name}\n")
    assert "playlist" in refusal(folder / "list.mp4")


def test_a_playlist_is_refused_without_a_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/0.ts"
        (tmp_path / "live.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{url}\n#EXT-X-ENDLIST\n")
        assert "playlist" in refusal(tmp_path / "live.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_mp4_without_its_index_is_refused(folder, tmp_path):
    content = master(folder).read_bytes()
    (tmp_path / "cam.mp4").write_bytes(content[: content.rindex(b"moov") - 4])
    assert "no index" in refusal(tmp_path / "cam.mp4")


def test_sound_with_cover_art_is_refused(tmp_path):
    Image.new("RGB", (64, 64), "red").save(tmp_path / "cover.png")
    cover = ["-map", "0", "-map", "1", "-c:v", "png", "-disposition:v", "attached_pic"]
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", "-i", tmp_path / "cover.png", *cover, tmp_path / "call.m4a")
    assert "no picture" in refusal(tmp_path / "call.m4a")


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    assert "No such file" in refusal(tmp_path / "gone.mp4")
    assert "folder" in refusal(tmp_path)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.mp4").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 10**9)
    assert "limit is 100 GB" in refusal(tmp_path / "huge.mp4")


def test_a_video_past_the_length_limit_is_refused(folder):
    path = saved_as(folder, "week.mkv", f"-vf setpts=PTS*30000 -fps_mode passthrough {X264}")
    assert "hours, and the limit is 48" in refusal(path)


def test_a_video_past_the_pixel_limit_is_refused(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=s=8192x8192", "-frames:v", 1, "-c:v", "mjpeg", tmp_path / "wall.mkv")
    assert "megapixels" in refusal(tmp_path / "wall.mkv")


def test_a_picture_past_the_pixel_limit_is_refused(tmp_path):
    Image.new("1", (12000, 12000)).save(tmp_path / "wall.png")
    assert "megapixels" in refusal(tmp_path / "wall.png")


def test_files_that_share_a_name_get_a_suffix(tmp_path):
    paths = [tmp_path / camera / "clip.mp4" for camera in "abc"]
    for path in paths:
        path.parent.mkdir()
        path.write_bytes(b"x")
    assert list(library_of(paths)) == ["clip.mp4", "clip (2).mp4", "clip (3).mp4"]


def test_a_file_that_changed_is_hashed_again(tmp_path):
    (tmp_path / "clip.mp4").write_bytes(b"first")
    before = Media.from_path(tmp_path / "clip.mp4")
    (tmp_path / "clip.mp4").write_bytes(b"second")
    assert Media.from_path(tmp_path / "clip.mp4").sha256 != before.sha256
