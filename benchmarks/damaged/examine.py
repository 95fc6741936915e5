"""Do to one file all that ingest and an analyst do, and compare what comes out with what the file once showed."""

import math
import traceback
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from analysis.agent import investigate
from analysis.policies.load import load_policy
from analysis.records import Run
from benchmarks.damaged.originals import FRAMES, HEIGHT, RATE, WIDTH
from tool_runtime.errors import MediaError
from tool_runtime.index.look import first_look
from tool_runtime.index.probe import probe_of
from tool_runtime.media.clock import GAP_S
from tool_runtime.media.created import created_at
from tool_runtime.media.frames import frames_at, jpeg_at
from tool_runtime.media.proxy import make_proxy
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.media.track import track_of
from tool_runtime.media.upright import Rgb
from tool_runtime.results import FirstLook
from tool_runtime.spans import overlap

QUESTION = "Is there any fire or smoke?"
GOOD = ("whole", "in part", "refused")
LIMITS = ("shorter", "altered", "brief gap")
"""Nothing in the file tells that it was longer or had other pixels, or the hole is too brief to count as a gap."""
RAW = ("h264", "hevc", "m4v", "h263", "mpegvideo", "mjpeg", "jpeg_pipe")
OPEN_ENDED = ("mpegts", "mpeg", "dhav", "ogg")
SPOILT_SHARE = 0.25
LEAST_LOSS_S = 1.0


@dataclass(frozen=True)
class Outcome:
    kind: str
    detail: str = ""

    @property
    def is_fault(self) -> bool:
        return self.kind not in (*GOOD, *LIMITS)


def examine(path: Path, original: Path, ask: bool) -> Outcome:
    try:
        try:
            media = Media.from_path(path)
            probe_of(media)
            if not is_picture(media):
                created_at(media)
            look = first_look(media)
        except MediaError as error:
            return Outcome("refused", error.cause)
        look.model_dump_json().encode()
        make_proxy(media, path.with_name("proxy"))
        path.with_name("proxy").unlink()
        try:
            jpeg_at(media, look.probe.duration_s / 2)
        except MediaError as error:
            if not look.unseen:
                return Outcome("silent loss", error.cause)
        if ask and (fault := _asked(media, look)):
            return fault
        return _compared(media, look, Media.from_path(original))
    except Exception as error:
        ours = [step for step in traceback.extract_tb(error.__traceback__) if "site-packages" not in step.filename]
        last = next(step for step in reversed(ours) if Path(step.filename).is_absolute())
        return Outcome("exception", f"{error!r:.150} at {Path(last.filename).name}:{last.lineno}")


def _asked(media: Media, look: FirstLook) -> Outcome | None:
    *_, run = investigate(QUESTION, {media.name: media}, load_policy("playbook"))
    assert isinstance(run, Run)
    if look.unseen and run.verdict == "clear":
        return Outcome("false clear", look.unseen[0].why)
    return next((Outcome("failed tool", s.result.summary) for s in run.steps if s.result.status == "failed"), None)


def _compared(media: Media, look: FirstLook, original: Media) -> Outcome:
    """Each run of the original's frames that no longer comes out must meet a stretch that is not examined."""
    before, after = _original_frames(original), _frames(media)
    left = [(at_s, rgb.tobytes()) for at_s, rgb in after]
    kept = [(-1, -math.inf)]
    for number, (_, rgb) in enumerate(before):
        if same := next((frame for frame in left if frame[1] == rgb.tobytes()), None):
            left.remove(same)
            kept.append((number, same[0]))
    outcome = Outcome("in part" if look.unseen else "whole")
    for (last, last_s), (following, following_s) in pairwise([*kept, (len(before), math.inf)]):
        hole, gone = (min(last_s, following_s), max(last_s, following_s)), following - last - 1
        # Times count from the first frame that is left, so what was lost before it is reported at 0.
        if not gone or any(overlap(hole, (u.start_s, u.end_s)) or (last < 0 and not u.start_s) for u in look.unseen):
            continue
        detail = f"frames {last + 1} to {following - 1}"
        instead = [rgb for at_s, rgb in after if hole[0] < at_s < hole[1]]
        if gone - len(instead) >= LEAST_LOSS_S * RATE:
            if not _could_tell(media, original, at_an_end=last < 0 or following == len(before)):
                outcome = Outcome("shorter", detail)
            elif (gone - len(instead) + 1) / RATE <= GAP_S:
                outcome = Outcome("brief gap", detail)
            else:
                return Outcome("silent loss", detail)
        elif sum(not _alike(rgb, before[0][1]) for rgb in instead) >= min(len(before), LEAST_LOSS_S * RATE):
            outcome = Outcome("altered", detail)
    return outcome


def _could_tell(media: Media, original: Media, at_an_end: bool) -> bool:
    """A stream that states no length may begin and end anywhere. A raw one has no stamps to show a hole either."""
    if is_picture(media):
        return original.name != "motion_jpeg_stream.jpg"
    track, was = track_of(media), track_of(original).header
    if track.header.format in RAW:
        return False
    return not at_an_end or (was.format == track.header.format and was.format not in OPEN_ENDED)


def _frames(media: Media) -> list[tuple[float, Rgb]]:
    times_s = [0.0] if is_picture(media) else track_of(media).shown_s[: 10 * FRAMES].tolist()
    frames = frames_at(media, times_s, 4 * WIDTH)
    return [(frame.at_s, np.asarray(Image.fromarray(frame.rgb).resize((WIDTH, HEIGHT)))) for frame in frames]


_original_frames = cache(_frames)


def _alike(rgb: Rgb, other: Rgb) -> bool:
    return bool((np.abs(rgb.astype(np.int16) - other).max(axis=2) > 48).mean() < SPOILT_SHARE)
