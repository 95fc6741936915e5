"""Judge a finished file as if it were live."""

import threading
from dataclasses import replace

import numpy as np

from tool_runtime.live.pace import HOLE_S
from tool_runtime.live.picture import PictureCheck
from tool_runtime.live.reports import Judged, Seen
from tool_runtime.live.sampler import SIDE_PX
from tool_runtime.live.watch import Post, jpeg_of
from tool_runtime.media.frames import frames_at, shown_at
from tool_runtime.media.limits import check_size
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.media.track import track_of


def judge_recording(file: Judged, ended: float, post: Post, stopped: threading.Event) -> Judged:
    """For its hours, the file is taken to end at the Unix time `ended`."""
    media = Media(file.path.name, file.path, file.sha256)
    check_size(media.name, file.path.stat().st_size)
    is_alone = is_picture(media)
    duration_s = 0.0 if is_alone else track_of(media).duration_s
    every_second = shown_at(media, [*np.arange(0, duration_s).tolist(), duration_s])
    if not (times_s := [at_s for at_s in every_second if post.is_on_duty(ended - duration_s + at_s)]):
        return replace(file, note="outside the hours")

    sentry, check = post.new_sentry(), PictureCheck()
    seen: dict[tuple[str, str, str], Seen] = {}
    faults: list[str] = []
    decoded = 0
    for decoded, frame in enumerate(frames_at(media, times_s, SIDE_PX), start=1):
        if stopped.is_set():
            break
        if decoded == 1:
            post.show(frame.rgb)
        for sighting in sentry.see(frame.at_s, frame.rgb, is_alone=is_alone):
            key, at = (sighting.kind, sighting.zone, sighting.label), ended - duration_s + frame.at_s
            seen[key] = replace(seen.get(key) or Seen(sighting, at, at, jpeg_of(frame.rgb)), last_at=at)
        faults += check.faults(frame.at_s, frame.rgb).values()
    if (lost := len(times_s) - decoded) > HOLE_S or not decoded:
        faults.insert(0, f"{lost} s of it are damaged")
    return replace(file, seen=list(seen.values()), fault=faults[0] if faults else "")
