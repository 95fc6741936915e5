"""Recording and sampling, on the packets of files."""

import os
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import av
import pytest
from av.video.stream import VideoStream

from tool_runtime.live import ring
from tool_runtime.live.sampler import Sampler
from tool_runtime.live.stream import Chunk, chunks_of
from tool_runtime.media.source import Media
from tool_runtime.media.track import track_of

SECONDS, RATE = 12, 10


def encoded(path: Path, options: str, source: str = "testsrc2") -> Iterator[tuple[VideoStream, list[Chunk]]]:
    command = f"-v error -f lavfi -i {source}=s=160x90:r={RATE}:d={SECONDS} -g {2 * RATE} {options}"
    subprocess.run(["ffmpeg", *command.split(), path], check=True)
    with av.open(path) as container:
        start = time.time() - SECONDS
        chunks = [
            replace(chunk, arrived=start + chunk.decode_s) for chunk in chunks_of(container.demux(video=0), deque())
        ]
        yield container.streams.video[0], chunks


def pictures(path: Path) -> list[bytes]:
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24").tobytes() for frame in container.decode(video=0)]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.ts", "-c:v libx264 -bf 3"), ("a.mp4", "-c:v libx264 -bf 0"), ("a.avi", "-c:v mjpeg")],
)
def test_clip_has_the_cameras_own_frames_at_their_times(tmp_path: Path, name: str, options: str) -> None:
    for track, chunks in encoded(tmp_path / name, options):
        with closing(ring.Recorder(tmp_path / "ring", track)) as recorder:
            for chunk in chunks:
                recorder.write(chunk)
    segments = ring.segments_in(tmp_path / "ring")
    ((started, clip),) = ring.clips_of(segments, tmp_path)
    assert len(segments) == 3
    assert pictures(clip) == pictures(tmp_path / name)
    assert track_of(Media.from_path(clip)).shown_s == pytest.approx([n / RATE for n in range(SECONDS * RATE)], abs=2e-3)
    assert started == pytest.approx(chunks[0].arrived, abs=0.01)


def test_held_footage_outlives_a_crash_and_the_pruning(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    folder, held = tmp_path / "ring", tmp_path / "held"
    for track, chunks in encoded(tmp_path / "a.ts", "-c:v libx264 -bf 0"):
        with closing(ring.Recorder(folder, track)) as recorder:
            for chunk in chunks:
                recorder.write(chunk)
    ring.hold(folder, held, 0, time.time())
    *_, before, last = (segment.path for segment in ring.segments_in(folder))
    os.truncate(before, before.stat().st_size // 2)
    os.truncate(last, 10)
    monkeypatch.setattr(ring, "KEEP_BYTES", 100)
    ring.prune(folder, time.time())
    assert list(folder.iterdir()) == [last]
    ring.prune(folder, time.time() + ring.KEEP_S + 1)
    assert not list(folder.iterdir())
    ((_, clip),) = ring.clips_of(ring.segments_in(held), tmp_path)
    assert 4 * RATE < len(pictures(clip)) < 8 * RATE


def test_footage_that_a_playlist_offers_again_is_not_new(tmp_path: Path) -> None:
    known, counts = deque(), []
    list(encoded(tmp_path / "a.ts", "-c:v libx264 -bf 0"))
    for packets in (4 * RATE, None, None):
        with av.open(tmp_path / "a.ts") as container:
            counts.append(len(list(chunks_of(islice(container.demux(video=0), packets), known))))
    assert counts == [4 * RATE, (SECONDS - 4) * RATE, 0]


def sampled_s(track: VideoStream, chunks: list[Chunk], is_quiet: bool) -> list[float]:
    sampler = Sampler(track, is_segmented=False)
    return [round(c.decode_s, 1) for c in chunks if sampler.sample(c, is_quiet=is_quiet, is_newest=True) is not None]


def test_quiet_stream_is_sampled_at_key_frames_until_its_packets_swell(tmp_path: Path) -> None:
    flash = "-vf noise=alls=80:allf=t:enable='between(t,8.5,9.5)' -c:v libx264 -bf 0 -sc_threshold 0"
    for track, chunks in encoded(tmp_path / "a.ts", flash, "smptebars"):
        assert sampled_s(track, chunks, is_quiet=False) == list(range(SECONDS))
        assert [at_s for at_s in sampled_s(track, chunks, is_quiet=True) if at_s >= 4] == [4, 6, 8, 9, 10]


def test_quiet_stream_with_rare_key_frames_is_still_sampled_each_second(tmp_path: Path) -> None:
    for track, chunks in encoded(tmp_path / "a.ts", "-c:v libx264 -bf 0 -g 100", "smptebars"):
        assert sampled_s(track, chunks, is_quiet=True) == list(range(SECONDS))
