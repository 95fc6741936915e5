"""Judge a finished file as if it were live."""

import threading
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tool_runtime.index import change
from tool_runtime.index.probe import describe
from tool_runtime.index.scan import count_parts, scan
from tool_runtime.live.picture import PictureCheck
from tool_runtime.live.recent import ScratchMedia
from tool_runtime.live.reports import Judged, Seen
from tool_runtime.live.sampler import SIDE_PX
from tool_runtime.live.watch import Post, jpeg_of
from tool_runtime.media.frames import frames_at, shown_at
from tool_runtime.media.limits import check_size
from tool_runtime.media.source import Media
from tool_runtime.media.upright import Rgb


class _Legibility:
    def __init__(self) -> None:
        self.whys: set[str | None] = set()

    def see(self, at_s: float, rgb: Rgb) -> None:
        self.whys.add(change.why_unreadable(change.cells_of(rgb)))


def judge_recording(file: Judged, ended: float, post: Post, stopped: threading.Event) -> Judged:
    """For its hours, the file is taken to end at the Unix time `ended`."""
    check_size(file.path.name, file.path.stat().st_size)
    with TemporaryDirectory() as scratch:
        media = ScratchMedia(file.path.name, file.path, file.sha256, Path(scratch))
        duration_s, faults = _survey(media)
        began = ended - duration_s
        every_second = shown_at(media, [*np.arange(0, duration_s).tolist(), duration_s])
        if not (times_s := [at_s for at_s in every_second if post.is_on_duty(began + at_s)]):
            return replace(file, note="outside the hours")

        sentry, check = post.new_sentry(), PictureCheck()
        seen: dict[tuple[str, str, str], Seen] = {}
        for frame in frames_at(media, times_s, SIDE_PX):
            if stopped.is_set():
                break
            if frame.at_s == times_s[0]:
                post.show(frame.rgb)
            for sighting in sentry.see(frame.at_s, frame.rgb, is_alone=len(every_second) == 1):
                key, at = (sighting.kind, sighting.zone, sighting.label), began + frame.at_s
                seen[key] = replace(seen.get(key) or Seen(sighting, at, at, jpeg_of(frame.rgb)), last_at=at)
            faults += check.faults(frame.at_s, frame.rgb).values()
    return replace(file, seen=list(seen.values()), fault="; ".join(dict.fromkeys(faults)))


def _survey(media: Media) -> tuple[float, list[str]]:
    """Its length, and why any of it cannot be judged. Gaps are no fault, as many recorders skip what is still."""
    parts = [scan(media, part, _Legibility) for part in range(count_parts(media))]
    probe, unseen = describe(media, [health for _, health in parts])
    faults = [stretch.why for stretch in unseen if (stretch.start_s, stretch.end_s) not in probe.gaps]
    whys = {why for legibility, _ in parts for why in legibility.whys}
    return probe.duration_s, faults + ([] if None in whys else list(filter(None, whys)))
