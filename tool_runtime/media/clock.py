"""Turn a recorder's timestamps, however patchy, into seconds that only run forward.

Arrays are in file order, in seconds, with NaN where a packet has no stamp.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tool_runtime.spans import Span

Seconds = NDArray[np.float64]

STRAY_S = 10.0
RESET_S = 0.5
MPEG_TURN_S = 2**33 / 90_000
LONGEST_WRAP_S = 60.0
GAP_S = 1.5
GAP_STEPS = 3


@dataclass(frozen=True)
class Clock:
    times_s: Seconds
    """When each packet is shown, on the file's own scale."""
    resets: NDArray[np.intp]
    """The packets at which the recorder's clock jumped back."""


def repair(pts_s: Seconds, dts_s: Seconds, nominal_step_s: float, *, wraps: bool = False) -> Clock:
    """Use presentation stamps if every packet has one. Otherwise use decoding stamps, and fill in the rest."""
    order_s = pts_s if np.isnan(dts_s).all() else dts_s
    stray = _strays(order_s)
    order_s = _filled(np.where(stray, np.nan, order_s), nominal_step_s)
    times_s = order_s.copy() if stray.any() or np.isnan(pts_s).any() else pts_s.copy()

    jumps_s = np.diff(order_s)
    # ffmpeg takes an MPEG clock that was set back for one that ran over, and adds a whole turn to it.
    false_wraps = wraps & (np.diff(order_s // MPEG_TURN_S) > 0) & (jumps_s > LONGEST_WRAP_S)
    resets = np.flatnonzero((jumps_s < -RESET_S) | false_wraps) + 1
    step_s = typical_step_s(order_s, nominal_step_s)
    pieces = np.split(times_s, resets)
    for before, piece in pairwise(pieces):
        piece += before.max() + step_s - piece.min()
    return Clock(times_s, resets)


def typical_step_s(stamps_s: Seconds, otherwise_s: float) -> float:
    known = np.flatnonzero(~np.isnan(stamps_s))
    steps_s = np.diff(stamps_s[known]) / np.diff(known)
    forward_s = steps_s[steps_s > 0]
    return float(np.median(forward_s)) if forward_s.size else otherwise_s


def apart(sorted_s: Seconds, least_s: float) -> Seconds:
    """Move frames that share a stamp just far enough on that each can be asked for."""
    ramp_s = least_s * np.arange(len(sorted_s))
    spread_s: Seconds = np.round(np.maximum.accumulate(sorted_s - ramp_s) + ramp_s, 6)
    return spread_s


def gaps(shown_s: Seconds, step_s: float) -> list[Span]:
    """Where nothing was recorded between sorted frame times. A steady time-lapse has no gaps."""
    holes = np.flatnonzero(np.diff(shown_s) > max(GAP_S, GAP_STEPS * step_s))
    return [(round(float(shown_s[i]) + step_s, 3), round(float(shown_s[i + 1]), 3)) for i in holes]


def _strays(stamps_s: Seconds) -> NDArray[np.bool_]:
    """Single stamps far outside two neighbours that agree, as a flipped bit leaves them."""
    stray = np.zeros(len(stamps_s), dtype=bool)
    known = np.flatnonzero(~np.isnan(stamps_s))
    if len(known) >= 3:
        before, here, after = sliding_window_view(stamps_s[known], 3).T
        stray[known[1:-1]] = (before <= after) & ((here < before - STRAY_S) | (here > after + STRAY_S))
    return stray


def _filled(stamps_s: Seconds, nominal_step_s: float) -> Seconds:
    """Count on from the last known stamp, so that a gap stays a gap, but never past the next one."""
    numbers, known = np.arange(len(stamps_s)), np.flatnonzero(~np.isnan(stamps_s))
    if not known.size:
        return numbers.astype(np.float64) * nominal_step_s
    last = known[np.maximum(np.searchsorted(known, numbers, side="right") - 1, 0)]
    counted_s = stamps_s[last] + (numbers - last) * typical_step_s(stamps_s, nominal_step_s)
    even_s = np.interp(numbers, known, stamps_s[known], left=np.inf, right=np.inf)
    return np.where(even_s >= stamps_s[last], np.minimum(counted_s, even_s), counted_s)
