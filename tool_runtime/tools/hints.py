"""What the hazard tools suspect from the index alone."""

import numpy as np

from tool_runtime.index.samples import Samples
from tool_runtime.results import Hint
from tool_runtime.spans import merge
from tool_runtime.tools.registry import tools

HINT_SCORE = 0.5
JOIN_S = 4.0


def hints_in(samples: Samples) -> list[Hint]:
    """Each hint reaches out to the unsuspicious sample on either side."""
    times_s, hints = samples.times_s, []
    for tool in tools().values():
        if tool.glance is None or tool.hazard is None or not times_s.size:
            continue
        scores = tool.glance(samples)
        hot = np.flatnonzero(scores >= HINT_SCORE)
        starts_s, ends_s = times_s[np.maximum(hot - 1, 0)], times_s[np.minimum(hot + 1, len(times_s) - 1)]
        for start_s, end_s in merge(zip(starts_s.tolist(), ends_s.tolist(), strict=True), JOIN_S):
            peak = float(scores[(times_s >= start_s) & (times_s <= end_s)].max())
            hints.append(Hint(hazard=tool.hazard, score=round(peak, 3), start_s=start_s, end_s=end_s))
    return sorted(hints, key=lambda hint: hint.start_s)
