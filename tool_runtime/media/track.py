"""A video track as a table: when each packet is shown, where decoding can start, and what is missing."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tool_runtime.cache import Arrays, cached_arrays
from tool_runtime.errors import MediaError
from tool_runtime.media import clock
from tool_runtime.media.limits import check_duration, check_rate
from tool_runtime.media.source import Media
from tool_runtime.media.survey import Header, survey
from tool_runtime.spans import Span

SURVEY_VERSION = 4
LEAST_STEP_S = 0.002


@dataclass(frozen=True)
class Track:
    header: Header
    packets: NDArray[Any]
    times_s: NDArray[np.float64]
    """For each packet, seconds from the first frame shown."""
    shown: NDArray[np.intp]
    """The packets that are meant to be shown, in the order of their times."""
    shown_s: NDArray[np.float64]
    keys: NDArray[np.intp]
    """The packets at which decoding can start."""
    resets: NDArray[np.intp]
    zero_s: float
    """The file's own stamp for our second 0."""
    step_s: float
    duration_s: float
    gaps: list[Span]

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.header.width, self.header.height

    @cached_property
    def order_is_unknown(self) -> bool:
        """The codec reorders frames but the stamps do not say how, so only the decoder knows which comes when."""
        return self.header.reorders and bool((np.diff(self.times_s) >= 0).all())

    def places_at(self, times_s: ArrayLike) -> NDArray[np.intp]:
        """Where in `shown` the frames on screen at these moments are. A time rounded to the millisecond still hits."""
        after: NDArray[np.intp] = np.searchsorted(self.shown_s, np.asarray(times_s) + 0.00075, side="right")
        return (after - 1).clip(0)


@lru_cache(maxsize=4)
def track_of(media: Media) -> Track:
    def compute() -> Arrays:
        header, packets = survey(media)
        return {"header": np.array(header.model_dump_json()), "packets": packets}

    stored = cached_arrays(media.cache_entry("packets.npz", SURVEY_VERSION), compute)
    track = _timed(media.name, Header.model_validate_json(stored["header"].item()), stored["packets"])
    check_duration(media.name, track.duration_s)
    return track


def _timed(name: str, header: Header, packets: NDArray[Any]) -> Track:
    pts_s, dts_s = packets["pts"] * header.tick_s, packets["dts"] * header.tick_s
    repaired = clock.repair(pts_s, dts_s, 1 / header.rate, wraps=header.format in ("mpeg", "mpegts"))
    keys = np.flatnonzero(packets["key"]) if packets["key"].any() else np.zeros(1, dtype=np.intp)
    numbers = np.arange(len(packets))
    meant = ~packets["hidden"] & (numbers >= keys[0]) & (repaired.times_s >= repaired.times_s[keys[0]])
    if len(packets) > 1 and packets["broken"][-1]:  # the frame that was being written when the file was cut
        meant[-1] = False
    if not meant.any():
        raise MediaError(name, "it has no frame to show")

    zero_s = float(repaired.times_s[meant].min())
    times_s = np.round(repaired.times_s - zero_s, 6)
    shown = numbers[meant][np.argsort(times_s[meant], kind="stable")]
    step_s = clock.typical_step_s(times_s[shown], 1 / header.rate)
    times_s[shown] = shown_s = clock.apart(times_s[shown], min(LEAST_STEP_S, step_s / 4))
    last_frame_s = header.last_frame_s if step_s / 20 < header.last_frame_s <= max(clock.GAP_S, step_s) else step_s
    duration_s = round(float(shown_s[-1]) + last_frame_s, 3)
    check_rate(name, len(shown), duration_s)
    # A start must be shown after all before it, or times could not be looked up by key frame.
    keys = keys[times_s[keys] >= np.maximum.accumulate(times_s[keys])] if header.keys_stand_alone else keys[:1]
    return Track(
        header=header,
        packets=packets,
        times_s=times_s,
        shown=shown,
        shown_s=shown_s,
        keys=keys,
        resets=repaired.resets,
        zero_s=zero_s,
        step_s=step_s,
        duration_s=duration_s,
        gaps=clock.gaps(shown_s, step_s),
    )
