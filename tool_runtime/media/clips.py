"""Cut a span out of a video, frame by frame."""

from collections.abc import Callable
from pathlib import Path

from tool_runtime.errors import MediaError
from tool_runtime.media.encode import write_mp4
from tool_runtime.media.frames import Frame, frames_at
from tool_runtime.media.source import Media
from tool_runtime.media.track import track_of
from tool_runtime.media.upright import Rgb, fitted_wh
from tool_runtime.spans import Span

CLIP_SIDE_PX = 1920
CLIP_CRF = 20


def write_clip(media: Media, span: Span, target: Path, paint: Callable[[Frame], Rgb]) -> None:
    """Second t of the clip is second `span[0] + t` of the original."""
    track = track_of(media)
    first, last = track.places_at(span)
    frames = frames_at(media, track.shown_s[first : last + 1], CLIP_SIDE_PX)
    painted = ((frame.at_s - span[0], paint(frame)) for frame in frames)
    if not write_mp4(target, painted, fitted_wh(*track.size_wh, CLIP_SIDE_PX), track.step_s, CLIP_CRF):
        raise MediaError(media.name, f"every frame from {span[0]:.1f} s to {span[1]:.1f} s is damaged")
