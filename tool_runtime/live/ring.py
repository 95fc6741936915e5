"""A camera's last minutes on disk, as its own packets in short Matroska files, and clips joined from them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import Self

import av
from av.container import OutputContainer
from av.video.stream import VideoStream

from tool_runtime.live.stream import Chunk

SEGMENT_S = 4.0
LONGEST_SEGMENT_S = 60.0
"""Cut even without a key frame, or a stream that never sends one would fill the disk."""
KEEP_S = 300.0
KEEP_BYTES = 500 * 10**6
TICK = Fraction(1, 1000)
PROMPTLY = {"cluster_time_limit": "500", "flush_packets": "1", "live": "1"}
"""So that a segment can be read while it is written, and a crash loses half a second at most."""


@dataclass(frozen=True, order=True)
class Segment:
    connection: int
    number: int
    started: float
    """The Unix time at which its first frame arrived."""
    path: Path

    @classmethod
    def at(cls, path: Path) -> Self:
        connection, number, started_ms = map(int, path.stem.split("-"))
        return cls(connection, number, started_ms / 1000, path)


def segments_in(folder: Path) -> list[Segment]:
    return sorted(map(Segment.at, folder.glob("*.mkv")))


def segments_between(folder: Path, since: float, until: float) -> Iterator[Segment]:
    for segment in segments_in(folder):
        with suppress(FileNotFoundError):
            if segment.started <= until and segment.path.stat().st_mtime >= since:
                yield segment


def hold(ring: Path, held: Path, since: float, until: float) -> None:
    """Keep these segments from being pruned, at no cost in disk until they are."""
    held.mkdir(parents=True, exist_ok=True)
    for segment in segments_between(ring, since, until):
        with suppress(FileExistsError, FileNotFoundError):
            (held / segment.path.name).hardlink_to(segment.path)


def prune(folder: Path, now: float) -> None:
    kept_bytes = 0
    for segment in reversed(segments_in(folder)):
        with suppress(FileNotFoundError):
            stat = segment.path.stat()
            kept_bytes += stat.st_size
            if kept_bytes > KEEP_BYTES or stat.st_mtime < now - KEEP_S:
                segment.path.unlink()


class Recorder:
    """Writes one connection's chunks."""

    def __init__(self, folder: Path, track: VideoStream) -> None:
        self._folder, self._track = folder, track
        self._file: OutputContainer | None = None
        self._connection = self._number = 0
        self._began_s = 0.0

    def write(self, chunk: Chunk) -> None:
        length_s = chunk.decode_s - self._began_s
        if self._file is None or length_s >= (SEGMENT_S if chunk.is_key else LONGEST_SEGMENT_S):
            self._file = self._next_file(chunk)
        packet = av.Packet(chunk.data)
        packet.stream, packet.time_base = self._file.streams.video[0], TICK
        packet.dts, packet.pts = round(chunk.decode_s / TICK), round(chunk.show_s / TICK)
        packet.is_keyframe = chunk.is_key
        self._file.mux(packet)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(av.FFmpegError):
                file.close()

    def _next_file(self, chunk: Chunk) -> OutputContainer:
        self.close()
        self._folder.mkdir(parents=True, exist_ok=True)
        prune(self._folder, chunk.arrived)
        arrived_ms = round(chunk.arrived * 1000)
        self._connection, self._number, self._began_s = self._connection or arrived_ms, self._number + 1, chunk.decode_s
        file = av.open(self._folder / f"{self._connection}-{self._number}-{arrived_ms}.mkv", "w", options=PROMPTLY)
        file.add_stream_from_template(self._track, opaque=True)
        return file


def clips_of(segments: Sequence[Segment], folder: Path) -> Iterator[tuple[float, Path]]:
    """A clip for each connection, since the codec may change between them, with the Unix time of its start."""
    for connection, run in groupby(segments, key=lambda segment: segment.connection):
        path = folder / f"{connection}.mkv"
        if (started := _join(list(run), path)) is not None:
            yield started, path


def _join(segments: list[Segment], path: Path) -> float | None:
    """Frames come late and in bursts, so the segment that came soonest sets the clock."""
    first: int | None = None
    starts: list[float] = []
    with av.open(path, "w", options={"fflags": "+bitexact"}) as clip:
        for segment in segments:
            # The end of one that is being written, or that a crash cut short, does not parse.
            with suppress(av.error.InvalidDataError, EOFError), av.open(segment.path, format="matroska") as part:
                for number, packet in enumerate(p for p in part.demux(video=0) if p.pts is not None):
                    assert packet.pts is not None
                    if first is None:
                        clip.add_stream_from_template(packet.stream, opaque=True)
                        first = packet.pts
                    if number == 0:
                        starts.append(segment.started - float((packet.pts - first) * TICK))
                    packet.pts, packet.dts, packet.stream = packet.pts - first, None, clip.streams.video[0]
                    clip.mux(packet)
    return min(starts, default=None)
