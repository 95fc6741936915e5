"""Decode stretches of a track, or just enough of it to reach chosen frames."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import av
import av.logging
import numpy as np
from av.video.frame import VideoFrame
from numpy.typing import NDArray

from tool_runtime.media.demux import PacketReader
from tool_runtime.media.track import Track

MAX_REORDER_FRAMES = 16
MARK_THEIR_FRAMES = ("h264", "mpeg1video", "mpeg2video", "mpeg4")
"""Other decoders may pass off a broken frame as sound, and own up only in the log."""
HARMLESS = re.compile(r"APP fields|SEI|VUI|[VSP]PS|[Ee]xif|EXIF|TIFF")
"""Complaints about what lies beside the picture, which sound cameras often earn."""


@dataclass(frozen=True)
class Decoded:
    at_s: float
    frame: VideoFrame
    is_damaged: bool


def decode_run(reader: PacketReader, track: Track, first: int, stop: int) -> Iterator[Decoded]:
    """The frames of packets `first` (a key frame) up to `stop`, as shown. Those that do not decode are left out."""
    counted: Counter[int] = Counter()
    faulty: set[int] = set()
    for frame in _frames(reader, first, stop, faulty):
        number = frame.pts
        if number is None or not first <= number < stop:
            continue
        if track.order_is_unknown:  # a group's frames come out in order, and take its times in turn
            key = int(track.keys[np.searchsorted(track.keys, number, side="right") - 1])
            number = min(key + counted[key], len(track.times_s) - 1)
            counted[key] += 1
        if track.times_s[number] >= 0:
            yield Decoded(float(track.times_s[number]), frame, frame.is_corrupt or frame.pts in faulty)


def _frames(reader: PacketReader, first: int, stop: int, faulty: set[int]) -> Iterator[VideoFrame]:
    """Each frame's `pts` is the number of its packet. Packets that the decoder complains of are added to `faulty`."""
    for number, packet in reader.read(first, stop):
        decoder, frames = reader.stream.codec_context, []
        if number == first:
            decoder.flush_buffers()
        packet.pts, packet.dts = number, None
        with av.logging.Capture() as log, suppress(av.FFmpegError):
            frames = decoder.decode(packet)
        if log and decoder.name not in MARK_THEIR_FRAMES and not all(HARMLESS.search(line) for _, _, line in log):
            faulty.add(number)
        yield from frames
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
    groups = np.minimum(groups, np.searchsorted(track.keys, lasts, side="right") - 1)  # where stamps lie
    if track.order_is_unknown:  # counting needs every frame of the group, and some may lean on the group before
        groups, lasts = groups - 1, lasts + MAX_REORDER_FRAMES
    firsts = track.keys[groups.clip(0)]
    runs: list[tuple[int, int]] = []
    for first, last in sorted(zip(firsts.tolist(), lasts.tolist(), strict=True)):
        if runs and first < runs[-1][1]:
            runs[-1] = (runs[-1][0], max(runs[-1][1], last + 1))
        else:
            runs.append((first, last + 1))
    return runs
