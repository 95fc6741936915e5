"""Decode as little of a stream as is safe, for about one picture a second."""

from contextlib import suppress

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType, VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from tool_runtime.index.plan import BURST, KEY_SLACK, SPARSEST_S
from tool_runtime.live.stream import Chunk
from tool_runtime.media.limits import MAX_VIDEO_PIXELS
from tool_runtime.media.upright import Rgb, fitted_wh

EVERY_S = 0.95
FRESHEST_S = 0.4
SIDE_PX = 896


class Sampler:
    """For one connection. While the picture is quiet and key frames come often, the frames between them wait."""

    def __init__(self, track: VideoStream, is_segmented: bool) -> None:
        decoder = av.CodecContext.create(track.codec_context.codec.name, "r")
        assert isinstance(decoder, VideoCodecContext)
        self._decoder = decoder
        self._decoder.extradata = track.codec_context.extradata
        self._decoder.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        self._decoder.thread_count = 1
        self._size_wh = fitted_wh(round(track.width * (track.sample_aspect_ratio or 1)), track.height, SIDE_PX)
        self._scaler = VideoReformatter()
        self._is_segmented = is_segmented
        self._waiting: list[Chunk] = []
        self._keys_suffice = self._is_bursting = False
        self._key_s = self._sampled_s = float("-inf")
        self._key_bytes = self._peak_bytes = self._usual_bytes = 0

    def sample(self, chunk: Chunk, *, is_quiet: bool, is_newest: bool) -> Rgb | None:
        """A picture, when one is due. Segments come late as it is, so all of each is decoded and its end is taken."""
        self._note(chunk)
        self._waiting.append(chunk)
        between_keys = not chunk.is_key and chunk.decode_s - self._key_s < SPARSEST_S * KEY_SLACK
        if between_keys and is_quiet and self._keys_suffice and not (self._is_bursting or self._is_segmented):
            return None
        frame = self._decode_waiting()
        if chunk.is_key:  # not so where frames are reordered, or the picture is refreshed bit by bit
            self._keys_suffice &= frame is not None and frame.pict_type == PictureType.I
        every_s = FRESHEST_S if chunk.is_key or (is_newest and self._is_segmented) else EVERY_S
        if frame is None or chunk.decode_s - self._sampled_s < every_s:
            return None
        self._sampled_s = chunk.decode_s
        scaled = self._scaler.reformat(frame, *self._size_wh, "rgb24", interpolation="AREA", threads=1)
        return scaled.to_ndarray().astype("uint8", copy=False)

    def _note(self, chunk: Chunk) -> None:
        """A frame far larger than those of the group before shows a change without being decoded."""
        size = len(chunk.data)
        if chunk.is_key:
            self._keys_suffice = chunk.decode_s - self._key_s <= SPARSEST_S * KEY_SLACK
            self._waiting, self._key_s, self._is_bursting = [], chunk.decode_s, False
            self._key_bytes, self._usual_bytes, self._peak_bytes = size, self._peak_bytes, 0
        else:
            self._peak_bytes = max(self._peak_bytes, size)
            self._is_bursting |= size > max(BURST * self._usual_bytes, self._key_bytes / 50)

    def _decode_waiting(self) -> VideoFrame | None:
        frames: list[VideoFrame] = []
        for chunk in self._waiting:
            with suppress(av.FFmpegError):
                frames = self._decoder.decode(av.Packet(chunk.data)) or frames
        self._waiting = []
        return frames[-1] if frames else None
