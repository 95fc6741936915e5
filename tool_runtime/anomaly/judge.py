"""Judge clips by how their embeddings fit the plan's rules."""

from dataclasses import replace

import numpy as np

from tool_runtime.anomaly.clips import Clip, Judgement, Verdict, View
from tool_runtime.anomaly.plan import CLOSE_WORDINGS, WHOLE_WORDINGS, Plan
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.findings import FOUND_SCORE
from tool_runtime.vision.prompts import Scores, calibrated, worded_logits

TELLING_FRAMES = 2
"""A clip's margin is the mean of this many of its best frames, so that one odd frame does not decide."""
LONE_FRAME_COST = 1.5
"""In logits: the most that a frame loses by standing alone, since a brief event may fall on only one."""
UNSURE_AT_FIRST = (0.1, 0.9)
UNSURE_AFTER_VIEWS = (0.2, 0.75)
"""Scores in these ranges are insufficient."""
RIVAL_MARGIN = 1.0
"""Other kinds of event that come this close to the best are named in the reason."""


class EmbeddingJudge:
    def __init__(self, plan: Plan, usual: Scores | None = None) -> None:
        """`usual` is how much of each rule's margin the camera's everyday view explains."""
        self._plan = plan
        self._usual = np.zeros(len(plan.rules), np.float32) if usual is None else usual
        self._seen: dict[View, Scores] = {}

    def first(self, clips: list[Clip]) -> list[Judgement]:
        margins = self._plan.margins(np.concatenate([clip.embeddings for clip in clips])) - self._usual
        parts = np.split(margins, np.cumsum([len(clip.times_s) for clip in clips])[:-1])
        return [
            self._judgement(clip, part, _telling(part), UNSURE_AT_FIRST)
            for clip, part in zip(clips, parts, strict=True)
        ]

    def again(self, earlier: Judgement, views: list[View]) -> Judgement:
        new = [view for view in views if view not in self._seen]
        self._seen.update(zip(new, embedder().embed_pictures([view.rgb for view in new]), strict=True))
        close = self._plan.margins(np.array([self._seen[view] for view in views]), CLOSE_WORDINGS) - self._usual
        whole = self._plan.margins(earlier.clip.embeddings) - self._usual
        weights = np.array([rule.zoom_weight for rule in self._plan.rules], np.float32)
        margins = weights * _telling(close) + (1 - weights) * _telling(whole)
        judgement = self._judgement(earlier.clip, whole, margins, UNSURE_AFTER_VIEWS)
        best = views[int(close[:, margins.argmax()].argmax())]
        return replace(judgement, moments_s=tuple(dict.fromkeys([best.at_s, *judgement.moments_s])), box=best.box)

    def conclude(self, latest: Judgement) -> Judgement:
        return replace(latest, verdict="abnormal" if latest.score >= FOUND_SCORE else "normal")

    def _judgement(self, clip: Clip, by_frame: Scores, margins: Scores, unsure: tuple[float, float]) -> Judgement:
        column = int(margins.argmax())
        order = np.argsort(-by_frame[:, column])
        score = float(calibrated(margins[column], 0.0, 1.0))
        verdict: Verdict = "normal" if score < unsure[0] else "abnormal" if score > unsure[1] else "insufficient"
        reason = "" if verdict == "normal" else self._reason(clip.embeddings[order[:1]], margins)
        kind = self._plan.rules[column].kind
        return Judgement(clip, verdict, score, kind, reason, tuple(clip.times_s[order].tolist()))

    def _reason(self, embedding: Scores, margins: Scores) -> str:
        close = [column for column in np.argsort(-margins) if margins[column] >= margins.max() - RIVAL_MARGIN]
        rule, *others = (self._plan.rules[column] for column in close)
        sign = rule.signs[int(worded_logits(embedding, rule.signs, WHOLE_WORDINGS).argmax())]
        rivals = list(dict.fromkeys(other.kind for other in others if other.kind != rule.kind))[:2]
        return f"the picture resembles {sign}" + (f", though it could be {' or '.join(rivals)}" if rivals else "")


def _telling(margins: Scores) -> Scores:
    best = np.sort(margins, axis=0)[-TELLING_FRAMES:]
    return np.asarray(np.maximum(best.mean(axis=0), best[-1] - LONE_FRAME_COST), np.float32)
