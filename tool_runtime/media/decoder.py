"""Decode stretches of a track, or just enough of it to reach chosen frames."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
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
    counted: Counter[int] = Counter()
    for frame in _frames(reader, first, stop):
        number = frame.pts
        if number is None or not first <= number < stop:
            continue
        if track.order_is_unknown:  # a group's frames come out in order, and take its times in turn
            key = int(track.keys[np.searchsorted(track.keys, number, side="right") - 1])
            number = min(key + counted[key], len(track.times_s) - 1)
            counted[key] += 1
        if track.times_s[number] >= 0:
            yield Decoded(float(track.times_s[number]), frame)


def _frames(reader: PacketReader, first: int, stop: int) -> Iterator[VideoFrame]:
    """Each frame's `pts` is the number of its packet."""
    for number, packet in reader.read(first, stop):
        if number == first:
            reader.stream.codec_context.flush_buffers()
        packet.pts, packet.dts = number, None
        with suppress(av.FFmpegError):
            yield from reader.stream.codec_context.decode(packet)
    with suppress(av.FFmpegError):
        yield from reader.stream.codec_context.decode(None)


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
    groups, lasts = np.searchsorted(key_times_s, track.shown_s[places], side="right") - 1, track.shown[places]
    if track.order_is_unknown:  # counting needs every frame of the group, and some may lean on the group before
        groups, lasts = groups - 1, lasts + MAX_REORDER_FRAMES
    firsts = track.keys[groups.clip(0)]
    runs: list[tuple[int, int]] = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        if runs and first < runs[-1][1]:
            runs[-1] = (runs[-1][0], max(runs[-1][1], last + 1))
        else:
            runs.append((first, last + 1))
    return runs
