"""Frames by time, from a video or a picture."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from tool_runtime.errors import MediaError
from tool_runtime.media.decoder import decode_chosen
from tool_runtime.media.demux import PacketReader
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture, read_picture
from tool_runtime.media.track import track_of
from tool_runtime.media.upright import Painter, Rgb, fitted_wh
from tool_runtime.results import Box

LONGEST_JPEG_SIDE_PX = 65_500


@dataclass(frozen=True)
class Frame:
    at_s: float
    rgb: Rgb
    full_wh: tuple[int, int]
    """The size of the upright picture, of which `rgb` may be a smaller copy."""

    def box(self, xyxy_px: Iterable[float]) -> Box:
        """A box on `rgb`, in pixels of the upright picture."""
        limits = np.tile(self.full_wh, 2)
        scaled = np.fromiter(xyxy_px, float) * limits / np.tile(self.rgb.shape[1::-1], 2)
        x1, y1, x2, y2 = np.clip(scaled.round(), 0, limits).astype(int).tolist()
        return x1, y1, x2, y2


def shown_at(media: Media, times_s: Iterable[float]) -> list[float]:
    """The timestamps of the frames on screen at these moments, in order, each once."""
    moments_s = list(times_s)
    if is_picture(media):
        return [0.0] if moments_s else []
    track = track_of(media)
    return sorted(set(track.shown_s[track.places_at(moments_s)].tolist()))


def frames_at(media: Media, times_s: Iterable[float], max_side_px: int | None = None) -> Iterator[Frame]:
    """The frames at `shown_at(times_s)`, less any that do not decode."""
    moments_s = list(times_s)
    if not moments_s:
        return
    if is_picture(media):
        picture = read_picture(media)
        small = picture.resize(fitted_wh(*picture.size, max_side_px), Image.Resampling.BILINEAR, reducing_gap=3)
        yield Frame(0.0, np.array(small), picture.size)
        return
    track = track_of(media)
    painter = Painter(track.header, fitted_wh(*track.size_wh, max_side_px))
    with PacketReader(media, track) as reader:
        for decoded in decode_chosen(reader, track, np.unique(track.places_at(moments_s))):
            yield Frame(decoded.at_s, painter.rgb(decoded.frame), track.size_wh)


def jpeg_at(media: Media, at_s: float, max_side_px: int = LONGEST_JPEG_SIDE_PX) -> bytes:
    for frame in frames_at(media, [at_s], max_side_px):
        encoded = io.BytesIO()
        Image.fromarray(frame.rgb).save(encoded, "JPEG", quality=88)
        return encoded.getvalue()
    raise MediaError(media.name, f"the frame at {at_s:.2f} s is damaged")
