"""How much two seconds of footage look like a fight: what moves, how it looks, and how it jolts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tool_runtime.cache import Arrays, cached_arrays
from tool_runtime.footage import Footage
from tool_runtime.media.frames import Frame
from tool_runtime.models.action import action_encoder
from tool_runtime.models.embedder import embedder
from tool_runtime.spans import Span
from tool_runtime.vision.crops import Edges, cut, square_at
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.fight_words import CALM_ACTIONS, CLOSE_UP, VIOLENT_ACTIONS
from tool_runtime.vision.motion import commotion_in

FRAMES_PER_S = 8
FRAME_SIDE_PX = 640
FEWEST_FRAMES = 3
STAGE_MARGIN = 1.25
SMALLEST_STAGE = 0.4
"""Of the picture's shorter side."""
STILL_JOLT = 0.01
ACTION_LOGIT_SCALE = 100
CALM_LOOK = -1.0
CALM_ACTION = -2.0
"""What looks calmer than `CALM_LOOK` is spared the action encoder, and given the margin of a typical calm clip."""


@dataclass(frozen=True, eq=False)
class Signs:
    at_s: float
    box: Edges
    """Round the commotion."""
    stage: Edges
    """The square that the models were shown."""
    jolt: float
    """On a log scale."""
    look: float
    """The embedder's margin for a fight."""
    action: float
    """The action encoder's margin for a fight."""

    def features(self) -> tuple[float, float, float]:
        return self.jolt, self.look, self.action


def signs_in(footage: Footage, window: Span, within: Edges | None = None, calm_look: float = CALM_LOOK) -> Signs | None:
    """None where the window holds too few frames to show movement. `within` says where to look for the commotion."""
    times_s = footage.snap(np.arange(window[0], window[1], 1 / FRAMES_PER_S))
    key = (times_s, None if within is None else whole_pixels(within), embedder().id, action_encoder().id)
    frames = cache(lambda: list(footage.frames(times_s, FRAME_SIDE_PX)))
    kept = cached_arrays(footage.media.cache_entry("commotion.npz", *key), lambda: _measure(frames(), within))
    if not kept:
        return None
    look, action = float(CLOSE_UP.margins(kept["looks"]).mean()), CALM_ACTION
    if look > calm_look:
        vector = cached_arrays(
            footage.media.cache_entry("action.npz", *key),
            lambda: {"action": action_encoder().embed_clips([[cut(frame, kept["stage"]) for frame in frames()]])[0]},
        )["action"]
        violent, calm = (
            np.logaddexp.reduce(ACTION_LOGIT_SCALE * action_encoder().embed_texts(actions) @ vector)
            for actions in (VIOLENT_ACTIONS, CALM_ACTIONS)
        )
        action = float(violent - calm)
    return Signs(
        at_s=float(kept["at_s"]),
        box=kept["box"],
        stage=kept["stage"],
        jolt=float(np.log(kept["jolt"] + STILL_JOLT)),
        look=look,
        action=action,
    )


def _measure(frames: Sequence[Frame], within: Edges | None) -> Arrays:
    if len(frames) < FEWEST_FRAMES:
        return {}
    commotion = commotion_in(frames, within)
    box, full_wh = commotion.box, frames[0].full_wh
    side_px = STAGE_MARGIN * max(float((box[2:] - box[:2]).max()), SMALLEST_STAGE * min(full_wh))
    stage = square_at((box[:2] + box[2:]) / 2, side_px, full_wh)
    clip = [cut(frame, stage) for frame in frames]
    return {
        "at_s": np.array(frames[len(frames) // 2].at_s),
        "box": box,
        "stage": stage,
        "jolt": np.array(commotion.jolt),
        "looks": embedder().embed_pictures([clip[len(clip) // 4], clip[3 * len(clip) // 4]]),
    }
