"""Open a video by its content alone, so that it can lead to no other file or address."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import av
import av.logging
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from tool_runtime.errors import MediaError
from tool_runtime.media.limits import MAX_VIDEO_PIXELS, check_pixels
from tool_runtime.media.source import Media

POINTERS = {"concat", "dash", "hls", "imf", "rtp", "rtsp", "sap", "sdp", "vobsub", "webm_dash_manifest"}
TEXT_AS_VIDEO = {"adf", "bin", "idf", "lavfi", "svg_pipe", "tty", "xbin"}
POINTER_OPENINGS = (b"#extm3u", b"ffconcat", b"[playlist]", b"[internetshortcut]", b"v=0", b"http", b"rtsp:", b"file ")

# ffmpeg reports much damage only in its log, so errors are kept for `av.logging.Capture`, and never printed.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)
logging.getLogger("libav").propagate = False
logging.getLogger("libav").addHandler(logging.NullHandler())


@cache
def _allowed_formats() -> str:
    return ",".join(sorted(av.formats_available - POINTERS - TEXT_AS_VIDEO))


@contextmanager
def open_video(media: Media, hwaccel: HWAccel | None = None) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The container and its main video track. ffmpeg gets a descriptor, never a name, and no other protocol."""
    with media.path.open("rb") as file:
        options = {"fd": str(file.fileno()), "protocol_whitelist": "fd", "format_whitelist": _allowed_formats()}
        pixel_cap = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        try:
            with av.logging.Capture() as log:
                container = av.open(
                    "fd:",
                    container_options={**options, "fflags": "-genpts"},
                    options=pixel_cap,
                    metadata_errors="replace",
                    hwaccel=hwaccel,
                )
        except av.FFmpegError as error:
            raise MediaError(media.name, _why_unreadable(media, " ".join(line for _, _, line in log))) from error
        with container:
            if any("exceeds specified max pixel count" in line for _, _, line in log):
                raise MediaError(
                    media.name, f"its picture is over the limit of {MAX_VIDEO_PIXELS / 1e6:.0f} megapixels"
                )
            stream = _main_track(media, container)
            stream.codec_context.options = pixel_cap
            stream.codec_context.thread_count = 1  # so that an error belongs to the packet just sent
            yield container, stream


def video_tracks(container: InputContainer) -> list[VideoStream]:
    """Cover art and thumbnails are not video."""
    still = Disposition.attached_pic | Disposition.timed_thumbnails
    return [stream for stream in container.streams.video if not stream.disposition & still]


def _main_track(media: Media, container: InputContainer) -> VideoStream:
    tracks = video_tracks(container)
    if not tracks:
        raise MediaError(media.name, "it has sound but no picture" if container.streams.audio else "it has no picture")
    decodable = [stream for stream in tracks if stream.codec_context is not None]
    if not decodable:
        raise MediaError(media.name, "its video is in a codec that ffmpeg does not know; export it as MP4")
    stream = max(decodable, key=lambda track: track.width * track.height)
    check_pixels(media.name, stream.width, stream.height, MAX_VIDEO_PIXELS)
    return stream


def _why_unreadable(media: Media, log: str) -> str:
    with media.path.open("rb") as file:
        head = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if head.startswith(POINTER_OPENINGS) or any(tag in head for tag in (b"<mpd", b"<asx", b"<playlist")):
        return "it is a playlist or link that points at other files; give the video itself"
    if b"<html" in head or b"<!doctype html" in head:
        return "it is a web page, not a video; the download may have needed a sign-in"
    if "moov atom not found" in log:
        return "the MP4 has no index, as when recording or copying stops early; export it again"
    if head.startswith((b"pk\x03\x04", b"rar!", b"7z\xbc\xaf", b"\x1f\x8b")):
        return "it is an archive; unpack it and give the files inside"
    return "it is not a video or picture in any known format, or its start is damaged"
