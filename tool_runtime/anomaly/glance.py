"""A hint for the first look: only the plainest anomalies, since the agent must follow every hint."""

import numpy as np

from tool_runtime.anomaly.plan import unplanned
from tool_runtime.anomaly.rules import Rule, load_rules
from tool_runtime.errors import InputError
from tool_runtime.index.samples import Samples
from tool_runtime.vision.prompts import Scores, calibrated

HINT_MARGIN = 2.0
"""In logits, above a rule's own threshold."""
LEFT_TO_THE_FIRE_TOOL = ("fire", "arson", "explosion")


def glance_at(samples: Samples) -> Scores:
    if not (rules := _enabled_rules()):
        return np.zeros(len(samples.rows), np.float32)
    margins = unplanned(rules).margins(samples.embeddings)
    fiery = np.array([rule.kind in LEFT_TO_THE_FIRE_TOOL for rule in rules])
    scores = calibrated(margins.max(axis=1), HINT_MARGIN, 1.0)
    scores[fiery[margins.argmax(axis=1)]] = 0
    return scores[samples.rows]


def _enabled_rules() -> list[Rule]:
    """A broken rules file must not stop indexing. The tool itself reports it."""
    try:
        return [rule for rule in load_rules() if rule.enabled]
    except InputError:
        return []
