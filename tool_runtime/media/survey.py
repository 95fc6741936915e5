"""The one walk over a video's packets. It decodes a few key frames and nothing else."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import av
import av.logging
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray
from pydantic import BaseModel

from tool_runtime.errors import MediaError
from tool_runtime.media import nal
from tool_runtime.media.container import open_video, video_tracks
from tool_runtime.media.demux import has_flag, has_stream_clock, packets_of
from tool_runtime.media.limits import MAX_FRAMES, MAX_VIDEO_PIXELS, check_duration, check_pixels
from tool_runtime.media.source import Media
from tool_runtime.media.spoilage import has_gif_trailer

if TYPE_CHECKING:
    from tool_runtime.media.demux import Packet

PACKET = np.dtype(
    [("pts", "f8"), ("dts", "f8"), ("pos", "i8"), ("size", "i4"), ("key", "?"), ("hidden", "?"), ("broken", "?")]
)
USUAL_RATE = 25
KEYS_TRIED = 3
TIGHTLY_PACKED = ("matroska,webm", "avi", "flv", "dhav")
"""Their packets lie end to end, and their demuxers step over what they cannot read without a word."""
MOST_BETWEEN_BYTES = 256


class Header(BaseModel):
    """What holds for the whole track."""

    format: str
    codec: str
    pixel_format: str
    tick_s: float
    width: int
    height: int
    """As shown: upright, with square pixels."""
    quarter_turns: int
    interlaced: bool
    reorders: bool
    rate: float
    rate_is_guess: bool
    last_frame_s: float
    claimed_end_s: float | None
    claimed_frames: int
    ends_unreadable: bool
    skips_after: list[int]
    """The packets after which come bytes that belong to no track."""
    keys_stand_alone: bool
    """False for streams that refresh the picture bit by bit, where decoding cannot start in the middle."""
    open_groups: bool
    """True for H.264 whose frames may refer back past a key frame."""
    other_tracks: int
    sound_codec: str | None


def survey(media: Media) -> tuple[Header, NDArray[Any]]:
    with open_video(media) as (container, stream):
        claimed_end_s = _claimed_end_s(container, stream)
        if container.duration and not has_stream_clock(container):
            check_duration(media.name, (container.duration - max(0, container.start_time or 0)) / av.time_base)
        walk = _Walk(media, container, stream)
        packets = np.fromiter(walk.rows(), PACKET)
        packets["broken"][walk.before_holes] = True
        frame = walk.first_frame or _first_decodable(media)
        check_pixels(media.name, frame.width, frame.height, MAX_VIDEO_PIXELS)

        quarter_turns = round(frame.rotation / 90) % 4
        shown_wh = (max(1, round(frame.width * (stream.sample_aspect_ratio or 1))), frame.height)
        width, height = shown_wh[::-1] if quarter_turns % 2 else shown_wh
        check_pixels(media.name, width, height, MAX_VIDEO_PIXELS)
        tick_s = float(stream.time_base or 1)
        unstamped = has_flag(container, Flags.no_timestamps) or _is_pipe(container)
        rate = walk.stated_rate if unstamped else stream.guessed_rate
        sound = container.streams.audio[0].codec_context if container.streams.audio else None
        header = Header(
            format=container.format.name.split(",")[0],
            codec=stream.codec_context.codec.canonical_name,
            pixel_format=frame.format.name,
            tick_s=tick_s,
            width=width,
            height=height,
            quarter_turns=quarter_turns,
            interlaced=frame.interlaced_frame,
            reorders=bool(stream.codec_context.has_b_frames),
            rate=float(rate or USUAL_RATE),
            rate_is_guess=unstamped and not rate,
            last_frame_s=walk.last_duration * tick_s,
            claimed_end_s=claimed_end_s,
            claimed_frames=stream.frames,
            ends_unreadable=walk.trouble or _breaks_off(media, container, walk, packets),
            skips_after=walk.skips_after,
            keys_stand_alone=not walk.later_keys_decode or any(walk.later_keys_decode),
            open_groups=walk.open_groups,
            other_tracks=len(video_tracks(container)) - 1,
            sound_codec=sound.codec.canonical_name if sound else None,
        )
        return header, packets


class _Walk:
    def __init__(self, media: Media, container: InputContainer, stream: VideoStream) -> None:
        self._media, self._container, self._stream = media, container, stream
        self.first_frame: VideoFrame | None = None
        self.stated_rate: Fraction | None = None
        self.later_keys_decode: list[bool] = []
        self.last_duration = self.end = 0
        self.trouble = self.open_groups = False
        self.before_holes: list[int] = []
        self.skips_after: list[int] = []

    def rows(self) -> Iterator[tuple[float, float, int, int, bool, bool, bool]]:
        demuxer, codec = self._container.format.name, self._stream.codec_context.name
        prefix_bytes = nal.length_bytes(codec, self._stream.codec_context.extradata or b"")
        number = 0
        with av.logging.Capture() as log:
            for packet in self._packets():
                if number > MAX_FRAMES:
                    raise MediaError(self._media.name, f"it has over {MAX_FRAMES:,} frames, which is the limit")
                self.trouble |= packet is None or any(source == demuxer for _, source, _ in log)
                log.clear()
                if packet is None:
                    continue
                if self.trouble and number:
                    self.before_holes.append(number - 1)
                broken = packet.is_corrupt or not nal.looks_sound(bytes(packet), prefix_bytes)
                broken |= self.trouble and not packet.is_keyframe
                self.trouble, self.last_duration = False, packet.duration or 0
                if packet.is_keyframe and not broken and len(self.later_keys_decode) < KEYS_TRIED:
                    self._try_key(packet)
                if packet.is_keyframe and not broken and codec == "h264":
                    self.open_groups |= not nal.is_idr(memoryview(packet), prefix_bytes)
                pts, dts, pos = packet.pts, packet.dts, packet.pos
                yield (
                    np.nan if pts is None else pts,
                    np.nan if dts is None else dts,
                    -1 if pos is None else pos,
                    packet.size,
                    packet.is_keyframe,
                    packet.is_discard,
                    broken,
                )
                number += 1
            self.trouble |= any(source == demuxer for _, source, _ in log)

    def _packets(self) -> Iterator["Packet | None"]:
        if self._container.format.name not in TIGHTLY_PACKED:
            yield from packets_of(self._container, self._stream)
            return
        last, place = -1, None
        for packet in packets_of(self._container, *self._container.streams):
            if packet is not None and packet.pos is not None:
                if last >= 0 and packet.pos - self.end > MOST_BETWEEN_BYTES and last not in self.skips_after[-1:]:
                    self.skips_after.append(last)
                start, place = self.end if packet.pos == place else packet.pos, packet.pos  # a block may hold several
                self.end = start + packet.size
            if packet is None or packet.stream_index == self._stream.index:
                last += packet is not None
                yield packet

    def _try_key(self, packet: "Packet") -> None:
        if any(self.later_keys_decode) or packet.is_discard:
            return
        frames = _decode_alone(self._stream.codec_context, packet)
        if self.first_frame is not None:
            self.later_keys_decode.append(bool(frames))
        elif frames:
            self.first_frame = frames[0]
            # The demuxer makes up a rate for raw streams. A decoder that was told nothing knows only what is stated.
            fresh = av.VideoCodecContext.create(self._stream.codec_context.name, "r")
            if isinstance(fresh, av.VideoCodecContext) and _decode_alone(fresh, packet):
                self.stated_rate = fresh.framerate
        else:
            self.later_keys_decode.append(False)


def _decode_alone(decoder: av.VideoCodecContext, packet: "Packet | None") -> list[VideoFrame]:
    try:
        return (decoder.decode(packet) if packet else []) + decoder.decode(None)
    except av.FFmpegError:
        return []
    finally:
        decoder.flush_buffers()


def _first_decodable(media: Media) -> VideoFrame:
    with open_video(media) as (container, stream):
        for packet in packets_of(container, stream):
            try:
                if packet is not None and (frames := packet.decode()):
                    return frames[0]
            except av.FFmpegError:
                continue
        if frames := _decode_alone(stream.codec_context, None):
            return frames[0]
    raise MediaError(media.name, "none of its frames can be decoded; it is damaged or encrypted")


def _breaks_off(media: Media, container: InputContainer, walk: _Walk, packets: NDArray[Any]) -> bool:
    """For formats that state no length, and whose demuxers end quietly at a cut."""
    if container.format.name == "matroska,webm" and not container.duration:
        return media.path.stat().st_size - walk.end > MOST_BETWEEN_BYTES
    if container.format.name != "gif":
        return False
    rest_bytes = media.path.stat().st_size - packets["pos"][-1]  # all after a broken frame passes for part of it
    return not has_gif_trailer(media) or bool(len(packets) > 1 and rest_bytes > 3 * packets["size"][:-1].max())


def _is_pipe(container: InputContainer) -> bool:
    """Pictures laid end to end, as a camera's Motion JPEG stream is saved."""
    return container.format.name.endswith("_pipe") or container.format.name == "mpjpeg"


def _claimed_end_s(container: InputContainer, stream: VideoStream) -> float | None:
    if has_stream_clock(container) or _is_pipe(container):
        return None
    if container.format.name == "avi" and stream.time_base:  # ffmpeg shortens a cut AVI's duration, but not its count
        return float(stream.frames * stream.time_base)
    if stream.duration and stream.time_base:
        return float((stream.duration + min(0, stream.start_time or 0)) * stream.time_base)
    return container.duration / av.time_base if container.duration else None
