"""Write frames as an MP4 that any browser plays. It has no sound, and nothing of the source but its pixels."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from tool_runtime.media.upright import Rgb

KEY_EVERY_S = 2
TICKS = 90_000
LONGEST_FRAME_S = 6 * 3600
"""An MP4 counts a frame's ticks in 31 bits."""
MP4 = {"movie_timescale": str(TICKS)}


def write_mp4(
    target: Path, frames: Iterable[tuple[float, Rgb]], size_wh: tuple[int, int], step_s: float, crf: int = 23
) -> int:
    """Each frame comes with its second in the new file. Returns how many were written."""
    width, height = (max(2, side // 2 * 2) for side in size_wh)
    to_yuv, last, count = VideoReformatter(), -1, 0
    with av.open(target, "w", "mp4", container_options=MP4) as output:
        options = {"preset": "superfast", "crf": str(crf), "bf": "0", "g": str(max(1, round(KEY_EVERY_S / step_s)))}
        stream = output.add_stream("libx264", Fraction(1 / step_s).limit_denominator(1001), options)
        stream.width, stream.height, stream.pix_fmt, stream.time_base = width, height, "yuv420p", Fraction(1, TICKS)
        encoder = stream.codec_context
        encoder.time_base, encoder.colorspace, encoder.color_range = Fraction(1, TICKS), 1, ColorRange.MPEG
        for at_s, rgb in _bridged(frames):
            pts = round(at_s * TICKS) if last >= 0 else 0  # start at 0 even if the first frames are lost
            if pts > last:
                frame = to_yuv.reformat(
                    VideoFrame.from_ndarray(rgb, "rgb24"),
                    width,
                    height,
                    "yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                    threads=1,
                )
                frame.pts, frame.time_base, last, count = pts, Fraction(1, TICKS), pts, count + 1
                output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return count


def _bridged(frames: Iterable[tuple[float, Rgb]]) -> Iterator[tuple[float, Rgb]]:
    """Through a long gap, the frame before it is repeated."""
    shown: tuple[float, Rgb] | None = None
    for frame in frames:
        while shown and frame[0] - shown[0] > LONGEST_FRAME_S:
            yield (shown := (shown[0] + LONGEST_FRAME_S, shown[1]))
        yield (shown := frame)
