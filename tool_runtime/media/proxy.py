"""The copy that browsers play. Its clock is ours: second t in the player is second t in a report."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from tool_runtime import pulse
from tool_runtime.cache import replacing
from tool_runtime.media.decoder import decode_run
from tool_runtime.media.demux import PacketReader
from tool_runtime.media.encode import LONGEST_FRAME_S, MP4, TICKS, write_mp4
from tool_runtime.media.frames import jpeg_at
from tool_runtime.media.sound import add_sound
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.media.track import Track, track_of
from tool_runtime.media.upright import Painter, fitted_wh

PLAYABLE_CODECS = ("h264", "vp9", "av1")
PLAYABLE_PIXELS = ("yuv420p", "yuvj420p")
PICTURE_SIDE_PX = 4096
TRANSCODED_SIDE_PX = 1280


def can_repackage(media: Media) -> bool:
    """Whether every browser can play the stream as it is, so that the proxy takes moments to make."""
    if is_picture(media):
        return True
    track = track_of(media)
    header = track.header
    playable = header.codec in PLAYABLE_CODECS and header.pixel_format in PLAYABLE_PIXELS and not header.interlaced
    # Browsers seek to a key frame and expect all that follows to need nothing before it.
    seekable = not header.open_groups and not track.order_is_unknown
    fits = bool(np.diff(np.sort(track.times_s)).max(initial=0) <= LONGEST_FRAME_S)
    return playable and seekable and fits and not track.packets["broken"][track.shown].any()


def make_proxy(media: Media, target: Path) -> None:
    """An MP4 for a video, a JPEG for a picture."""
    with replacing(target) as scratch:
        if is_picture(media):
            scratch.write_bytes(jpeg_at(media, 0.0, PICTURE_SIDE_PX))
            return
        track = track_of(media)
        if can_repackage(media) and _plays_as_it_is(media, track):
            with suppress(OSError):  # not every file system has links
                scratch.hardlink_to(media.path)
                return
        if can_repackage(media):
            _repackage(media, track, scratch)
        else:
            with ThreadPoolExecutor(1, initializer=_yield_to_analysis) as thread:
                thread.submit(pulse.carried(_transcode), media, track, scratch).result()
        if track.header.sound_codec:
            add_sound(media, track, scratch)


def _yield_to_analysis() -> None:
    if sys.platform == "linux":  # where a priority belongs to one thread, and to those that it starts
        os.setpriority(os.PRIO_PROCESS, 0, 19)


def _plays_as_it_is(media: Media, track: Track) -> bool:
    header = track.header
    plain_mp4 = header.format == "mov" and header.sound_codec in (None, "aac") and not header.other_tracks
    if not plain_mp4 or track.zero_s or track.resets.size or len(track.shown) != len(track.packets):
        return False
    with PacketReader(media, track) as reader:
        brand, indexed = reader.container.metadata.get("major_brand", ""), reader.stream.frames
    return brand.startswith(("iso", "mp4", "avc1")) and indexed == len(track.packets)


def _repackage(media: Media, track: Track, target: Path) -> None:
    first, stop = int(track.keys[0]), int(track.shown.max()) + 1
    pts = np.round(track.times_s[first:stop] * TICKS).astype(np.int64)
    # Decoding times must rise, and come no later than showing times.
    dts = np.sort(pts)
    dts = np.maximum.accumulate(dts - np.arange(len(dts))) + np.arange(len(dts))
    lag = next(lag for lag in range(len(dts) + 1) if (dts[: len(dts) - lag] <= pts[lag:]).all())
    step = max(1, round(track.step_s * TICKS))
    dts = np.concatenate([dts[0] - step * np.arange(lag, 0, -1), dts])[: len(pts)]
    durations = np.diff(dts, append=dts[-1] + step)
    with PacketReader(media, track) as reader, av.open(target, "w", "mp4", container_options=MP4) as output:
        stream = output.add_stream_from_template(reader.stream, opaque=True)
        stream.time_base = Fraction(1, TICKS)
        for number, packet in reader.read(first, stop):
            place = number - first
            packet.stream, packet.time_base = stream, Fraction(1, TICKS)
            packet.pts, packet.dts, packet.duration = int(pts[place]), int(dts[place]), int(durations[place])
            output.mux(packet)


def _transcode(media: Media, track: Track, target: Path) -> None:
    width, height = (max(2, side // 2 * 2) for side in fitted_wh(*track.size_wh, TRANSCODED_SIDE_PX))
    painter = Painter(track.header, (width, height))
    with PacketReader(media, track) as reader:
        frames = decode_run(reader, track, int(track.keys[0]), int(track.shown.max()) + 1)
        write_mp4(target, ((each.at_s, painter.rgb(each.frame)) for each in frames), (width, height), track.step_s)
