"""The first look: index a file, and say what is worth a closer one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tool_runtime.index.load import index_of
from tool_runtime.index.parts import count_parts, index_part
from tool_runtime.index.workers import map_parts
from tool_runtime.media.source import Media
from tool_runtime.results import FirstLook, Hint
from tool_runtime.tools.hints import hints_in

MOST_ACTIVITY_POINTS = 2000


@dataclass(frozen=True)
class Progress:
    media: str
    done: float
    hints: list[Hint]
    """Those of the part that was just finished."""


def first_look(media: Media, on_progress: Callable[[Progress], None] | None = None) -> FirstLook:
    if on_progress:
        parts = count_parts(media)
        for number, hints in enumerate(map_parts(media, index_part), start=1):
            on_progress(Progress(media.name, number / parts, hints))
    index = index_of(media)
    times_s, activity = index.samples.times_s, index.samples.activity
    starts = np.arange(0, len(times_s), -(-len(times_s) // MOST_ACTIVITY_POINTS))
    peaks = np.maximum.reduceat(activity, starts).astype(float).round(4)
    return FirstLook(
        media=media.name,
        probe=index.probe,
        hints=hints_in(index.samples),
        unseen=index.unseen,
        activity=list(zip(times_s[starts].round(3).tolist(), peaks.tolist(), strict=True)),
    )
