"""Make an export's clips and key frames. In a redacted one, every pixel comes through its `Redactor`."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from uuid import UUID

from PIL import Image

from tool_runtime.footage import Footage
from tool_runtime.media.clips import CLIP_SIDE_PX, write_clip
from tool_runtime.media.frames import Frame, frames_at
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.media.upright import Rgb
from tool_runtime.redaction.redactor import Redactor
from webapp.evidence.plan import Clip, Plan
from webapp.incidents.clock import clock_text

KEY_FRAME_SIDE_PX = 1280
LOOKING_SHARE = 0.7


def key_frame_name(finding_id: UUID) -> str:
    return f"key-frames/{finding_id}.jpg"


def make_pictures(
    plan: Plan,
    library: Mapping[UUID, Media],
    folder: Path,
    on_progress: Callable[[float], None],
    *,
    redacted: bool,
    with_clips: bool,
) -> list[str]:
    """Returns what the analyst should know."""
    for name in ("clips", "key-frames"):
        (folder / name).mkdir()
    lengths_s = [clip.span[1] - clip.span[0] + 1 for clip in plan.clips]
    warnings: list[str] = []
    for place, clip in enumerate(plan.clips):

        def report(share: float, place: int = place) -> None:
            on_progress((sum(lengths_s[:place]) + share * lengths_s[place]) / sum(lengths_s))

        media = library[clip.file_id]
        redactor = _redactor(media, clip, plan, report) if redacted else None
        warnings += _make(media, clip, redactor, folder, report, with_clips)
    return warnings


def _redactor(media: Media, clip: Clip, plan: Plan, report: Callable[[float], None]) -> Redactor:
    footage = Footage(media, clip.span, {})
    return Redactor(footage, clip.marks, not plan.sharp_background, lambda share: report(LOOKING_SHARE * share))


def _make(
    media: Media, clip: Clip, redactor: Redactor | None, folder: Path, report: Callable[[float], None], with_clip: bool
) -> Iterator[str]:
    def paint(frame: Frame) -> Rgb:
        share = max(0.0, frame.at_s - clip.span[0]) / (clip.span[1] - clip.span[0] or 1)
        report(LOOKING_SHARE + (1 - LOOKING_SHARE) * share if redactor else share)
        return redactor.apply(frame) if redactor else frame.rgb

    def save(at_s: float, name: str, side_px: int) -> Iterator[str]:
        if frame := next(frames_at(media, [at_s], CLIP_SIDE_PX), None):
            picture = Image.fromarray(paint(frame))
            picture.thumbnail((side_px, side_px))
            picture.save(folder / name, "JPEG", quality=88)
        else:
            yield f"The frame at {clock_text(at_s)} of {clip.file} is damaged, so it is left out."

    if with_clip and not is_picture(media):
        write_clip(media, clip.span, folder / clip.name, paint)
    elif with_clip and redactor:
        yield from save(0.0, clip.name, CLIP_SIDE_PX)
    for finding_id, at_s in clip.key_frames.items():
        yield from save(at_s, key_frame_name(finding_id), KEY_FRAME_SIDE_PX)
    for mark in redactor.unmatched if redactor else ():
        where = f"{clock_text(mark.start_s)} of {clip.file}"
        yield f"No person or vehicle was found in the box to keep sharp at {where}, so it stays blurred."
