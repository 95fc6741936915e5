"""Decode stretches of a track, or just enough of it to reach chosen frames."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np
from av.video.frame import VideoFrame
from numpy.typing import NDArray

from tool_runtime.media.demux import PacketReader
from tool_runtime.media.track import Track

MAX_REORDER_FRAMES = 16


@dataclass(frozen=True)
class Decoded:
    at_s: float
    frame: VideoFrame


def decode_run(reader: PacketReader, track: Track, first: int, stop: int) -> Iterator[Decoded]:
    """The frames of packets `first` (a key frame) up to `stop`, as shown. Those that do not decode are left out."""
    by_count = track.order_is_unknown
    waiting_s: list[float] = []

    def timed(frames: list[VideoFrame]) -> Iterator[Decoded]:
        for frame in frames:
            if by_count and waiting_s:
                yield Decoded(heapq.heappop(waiting_s), frame)
            elif frame.pts is not None and first <= frame.pts < stop and track.times_s[frame.pts] >= 0:
                yield Decoded(float(track.times_s[frame.pts]), frame)

    for number, packet in reader.read(first, stop):
        decoder = reader.stream.codec_context
        if number == first:
            decoder.flush_buffers()
        packet.pts, packet.dts = number, None  # the decoder hands this on to the packet's frame
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            continue
        if by_count and track.times_s[number] >= 0:
            heapq.heappush(waiting_s, float(track.times_s[number]))
        yield from timed(frames)
    try:
        frames = reader.stream.codec_context.decode(None)
    except av.FFmpegError:
        return
    yield from timed(frames)


def decode_chosen(reader: PacketReader, track: Track, places: NDArray[np.intp]) -> Iterator[Decoded]:
    """The frames at sorted places in `track.shown`."""
    wanted_s = set(track.shown_s[places].tolist())
    for first, stop in _runs(track, places):
        for decoded in decode_run(reader, track, first, stop):
            if decoded.at_s in wanted_s:
                wanted_s.remove(decoded.at_s)
                yield decoded


def _runs(track: Track, places: NDArray[np.intp]) -> list[tuple[int, int]]:
    """The packets to decode: from the key frame before each wanted frame up to that frame."""
    key_times_s = track.times_s[track.keys]
    firsts = track.keys[np.maximum(np.searchsorted(key_times_s, track.shown_s[places], side="right") - 1, 0)]
    lasts = np.maximum(track.shown[places], firsts)
    if track.order_is_unknown:
        lasts = np.where(lasts == firsts, lasts, lasts + MAX_REORDER_FRAMES)
    runs: list[tuple[int, int]] = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        if runs and first < runs[-1][1]:
            runs[-1] = (runs[-1][0], max(runs[-1][1], last + 1))
        else:
            runs.append((first, last + 1))
    return runs
