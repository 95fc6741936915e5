"""One connection to an RTSP or HLS camera, as packets on a clock that only goes forward."""

import errno
import os
import ssl
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import av
from av.video.stream import VideoStream

from tool_runtime.live.address import FORMATS
from tool_runtime.live.https import NO_ANSWER, REFUSED, STATUSES, UNTRUSTED, Fetcher
from tool_runtime.media.container import video_tracks  # which also keeps ffmpeg's log, and so addresses, out of ours
from tool_runtime.media.limits import MAX_VIDEO_PIXELS

OPEN_LIMIT_S = 20.0
READ_LIMIT_S = 30.0
"""Longer than any HLS segment."""
USUAL_STEP_S = 0.04
LONGEST_STEP_S = 60.0
LONGEST_REORDER_S = 5.0
OPTIONS = {
    "rtsp": {
        "protocol_whitelist": "tcp,tls",
        "rtsp_transport": "tcp",
        "allowed_media_types": "video",
        "timeout": "10000000",
    },
    "hls": {
        "protocol_whitelist": "http,https,tcp,tls,crypto",
        "format_whitelist": "hls,mpegts,mov,aac,ac3,eac3,mp3,webvtt",
        "http_proxy": "none",
        "rw_timeout": "10000000",
    },
}
ONE_BY_ONE = {"http_persistent": "0", "http_multiple": "0"}
"""ffmpeg can reuse only connections that it made itself."""
PROBING = {"fpsprobesize": "0", "analyzeduration": "12000000", "probesize": "30000000"}
"""It ends as soon as the picture's size is known, which may take until the next key frame."""
CAUSES: dict[type[Exception], str] = {
    av.error.HTTPUnauthorizedError: STATUSES[401],
    av.error.HTTPForbiddenError: STATUSES[403],
    av.error.HTTPNotFoundError: STATUSES[404],
    av.error.InvalidDataError: "what it sends is not a stream that may be read",
    av.error.ExitError: NO_ANSWER,
    TimeoutError: NO_ANSWER,
    ConnectionRefusedError: REFUSED,
}

KeyFrames = deque[tuple[int | None, int]]
"""The stamps and sizes of the latest. A playlist offers its last segments again and again, also after a camera dies."""


class StreamError(Exception):
    """Its message never holds the address, as ffmpeg's own errors do."""


@dataclass(frozen=True)
class Chunk:
    """One compressed frame. Its seconds count from the start of the connection."""

    data: bytes
    decode_s: float
    show_s: float
    is_key: bool
    arrived: float
    """Unix time."""


def is_segmented(address: str) -> bool:
    return FORMATS[urlsplit(address).scheme] == "hls"


@contextmanager
def connect(
    address: str, known: KeyFrames, any_certificate: bool = False
) -> Iterator[tuple[VideoStream, Iterator[Chunk]]]:
    """The largest video track and its chunks, from the first key frame that no earlier connection brought."""
    scheme = urlsplit(address).scheme
    form, is_checked = FORMATS[scheme], scheme == "rtsps" and not any_certificate
    fetcher = Fetcher(address) if scheme == "https" and not any_certificate else None
    # The wheel's own idea of where the authorities lie is that of the system it was built on.
    trust = {"tls_verify": "1", "ca_file": ssl.get_default_verify_paths().cafile or os.devnull} if is_checked else {}
    has_opened = False
    try:
        with av.open(
            fetcher.address if fetcher else address,
            format=form,
            container_options={**OPTIONS[form], **PROBING, **trust, **(ONE_BY_ONE if fetcher else {})},
            options={"max_pixels": str(MAX_VIDEO_PIXELS)},
            metadata_errors="replace",
            timeout=(OPEN_LIMIT_S, READ_LIMIT_S),
            io_open=fetcher.open if fetcher else None,
        ) as container:
            has_opened = True
            if container.duration:
                raise StreamError("the stream has ended, or is a finished recording")
            if not (tracks := [t for t in video_tracks(container) if t.codec_context is not None and t.width]):
                raise StreamError("it sends no picture that can be read")
            track = max(tracks, key=lambda each: each.width * each.height)
            yield track, chunks_of(container.demux(track), known)
    except av.FFmpegError as error:
        cause = next((CAUSES[kind] for kind in CAUSES if isinstance(error, kind)), None)
        if is_checked and not has_opened and error.errno == errno.EIO:
            cause = UNTRUSTED
        if fetcher and fetcher.fault:
            cause = fetcher.fault
        raise StreamError(cause or f"the connection failed ({error.strerror})") from None


def chunks_of(packets: Iterator["av.Packet[VideoStream]"], known: KeyFrames) -> Iterator[Chunk]:
    clock, started = Clock(), False
    for packet in packets:
        if packet.is_keyframe and (started or (packet.pts, packet.size) not in known):
            known.append((packet.pts, packet.size))
            started = True
        if started and packet.size:
            pts_s, dts_s = (None if at is None else float(at * packet.time_base) for at in (packet.pts, packet.dts))
            yield Chunk(bytes(packet), *clock.place(pts_s, dts_s), packet.is_keyframe, time.time())


class Clock:
    """Cameras' stamps go missing, wrap round and jump when their clocks are set. Plausible steps are kept."""

    def __init__(self) -> None:
        self._stamp_s: float | None = None
        self._now_s = -USUAL_STEP_S
        self._step_s = USUAL_STEP_S

    def place(self, pts_s: float | None, dts_s: float | None) -> tuple[float, float]:
        """When to decode a frame, and when to show it."""
        stamp_s = pts_s if dts_s is None else dts_s
        if stamp_s is not None and self._stamp_s is not None and 0.002 <= stamp_s - self._stamp_s <= LONGEST_STEP_S:
            self._step_s = stamp_s - self._stamp_s
        else:
            self._step_s = min(self._step_s, USUAL_STEP_S)
        self._stamp_s = stamp_s
        self._now_s += self._step_s
        ahead_s = 0.0 if pts_s is None or dts_s is None else pts_s - dts_s
        return self._now_s, self._now_s + (ahead_s if 0 <= ahead_s <= LONGEST_REORDER_S else 0.0)
