"""Read a track's packets by number, without decoding them."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Self, cast

import av
import numpy as np
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.format import Flags
from av.stream import Stream
from av.video.stream import VideoStream

from tool_runtime import pulse
from tool_runtime.media.container import open_video
from tool_runtime.media.source import Media

if TYPE_CHECKING:
    from tool_runtime.media.track import Track

    Packet = av.Packet[VideoStream]

MAX_ERRORS_IN_A_ROW = 100
SEEK_BEYOND_PACKETS = 30


def packets_of(container: InputContainer, *streams: Stream) -> Iterator["Packet | None"]:
    """Every packet from here on, with None wherever the container could not be read."""
    errors = 0
    while errors < MAX_ERRORS_IN_A_ROW:
        try:
            for packet in container.demux(*streams):
                if packet.size:
                    errors = 0
                    pulse.beat()
                    yield cast("Packet", packet)
        except av.FFmpegError:
            errors += 1
            yield None
        else:
            return


def has_flag(container: InputContainer, flag: Flags) -> bool:
    return bool(container.format.flags & cast(int, flag.value))


def has_stream_clock(container: InputContainer) -> bool:
    """Broadcast and raw streams have no index and state no length, and their stamps may jump."""
    return has_flag(container, Flags.ts_discont | Flags.no_timestamps)


class PacketReader:
    """Random access by packet number. A seek counts only once a packet of known place and size confirms it."""

    def __init__(self, media: Media, track: "Track", hwaccel: HWAccel | None = None) -> None:
        self._media, self._track, self._hwaccel = media, track, hwaccel
        self._anchors = track.keys[track.packets["pos"][track.keys] >= 0]
        self._stack = ExitStack()
        self._rewind()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def read(self, first: int, stop: int) -> Iterator[tuple[int, "Packet"]]:
        """Packets `first` up to `stop`. It may open the file anew, so read `stream` only after the first."""
        if not 0 <= first - self._next <= SEEK_BEYOND_PACKETS:
            self._seek(first)
        while self._next < stop and (packet := next(self._packets, None)) is not None:
            self._next += 1
            if self._next > first:
                yield self._next - 1, packet

    def _rewind(self) -> None:
        self._stack.close()
        self.container, self.stream = self._stack.enter_context(open_video(self._media, self._hwaccel))
        self._packets, self._next = self._readable(), 0

    def _readable(self, *first: "Packet") -> Iterator["Packet"]:
        yield from first
        yield from (packet for packet in packets_of(self.container, self.stream) if packet is not None)

    def _seek(self, number: int) -> None:
        place = int(np.searchsorted(self._anchors, number, side="right")) - 1
        if place >= 0 and self._anchors[place] <= self._next <= number:
            return
        if place >= 1:
            # A parser can cut the first packet after a jump differently, so streams land one key frame early.
            by_bytes = has_stream_clock(self.container)
            for start, use_bytes in ((place - by_bytes, by_bytes), (place - 1, not by_bytes), (place - 1, by_bytes)):
                with suppress(av.FFmpegError):
                    if self._land(int(self._anchors[start]), int(self._anchors[place]), use_bytes):
                        return
        self._rewind()

    def _land(self, start: int, anchor: int, use_bytes: bool) -> bool:
        origin, wanted = self._track.packets[start], self._track.packets[anchor]
        if use_bytes:
            self.container.seek(int(origin["pos"]), unsupported_byte_offset=True)
        elif np.isnan(origin["pts"]) and np.isnan(origin["dts"]):
            return False
        else:
            self.container.seek(int(np.fmax(origin["pts"], origin["dts"])), stream=self.stream)
        for packet in self._readable():
            if (packet.pos, packet.size) == (wanted["pos"], wanted["size"]):
                self._packets, self._next = self._readable(packet), anchor
                return True
            if (packet.pos or 0) > wanted["pos"]:
                break
        return False
