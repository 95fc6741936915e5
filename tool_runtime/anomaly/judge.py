"""Judge clips by how their embeddings fit the plan's rules."""

from dataclasses import replace

import numpy as np

from tool_runtime.anomaly.clips import Clip, Judgement, Verdict, View
from tool_runtime.anomaly.plan import WORDING, Plan
from tool_runtime.anomaly.rules import Rule
from tool_runtime.models.embedder import embedder
from tool_runtime.vision.prompts import Scores, calibrated, logits

MARGIN = 1.5
"""In logits. A clip scores 0.5 here."""
TELLING_FRAMES = 2
"""A clip's margin is the mean of this many of its best frames, so that one odd frame does not decide."""
VIEW_WEIGHT = 0.5
SURE_NORMAL, SURE_ABNORMAL = 0.1, 0.9
"""Scores between these are insufficient."""


class EmbeddingJudge:
    def __init__(self, plan: Plan, usual: Scores | None = None) -> None:
        """`usual` is how far each rule's margin is raised by the camera's view alone."""
        self._plan = plan
        self._usual = np.zeros(len(plan.rules), np.float32) if usual is None else usual
        self._seen: dict[View, Scores] = {}

    def first(self, clips: list[Clip]) -> list[Judgement]:
        margins = self._plan.margins(np.concatenate([clip.embeddings for clip in clips])) - self._usual
        parts = np.split(margins, np.cumsum([len(clip.times_s) for clip in clips])[:-1])
        return [self._judgement(clip, part, _telling(part)) for clip, part in zip(clips, parts, strict=True)]

    def again(self, earlier: Judgement, views: list[View]) -> Judgement:
        new = [view for view in views if view not in self._seen]
        self._seen |= zip(new, embedder().embed_pictures([view.rgb for view in new]), strict=True)
        embeddings = np.array([self._seen[view] for view in views])
        close, whole = self._plan.margins(embeddings), self._plan.margins(earlier.clip.embeddings) - self._usual
        margins = VIEW_WEIGHT * _telling(close) + (1 - VIEW_WEIGHT) * _telling(whole)
        column = int(margins.argmax())
        best = int(close[:, column].argmax())
        moments_s = dict.fromkeys([views[best].at_s, *earlier.moments_s])
        reason = _reason(self._plan.rules[column], embeddings[best])
        judgement = self._judgement(earlier.clip, whole, margins)
        return replace(judgement, reason=reason, moments_s=tuple(moments_s), box=views[best].box)

    def _judgement(self, clip: Clip, by_frame: Scores, margins: Scores) -> Judgement:
        column = int(margins.argmax())
        rule, order = self._plan.rules[column], np.argsort(-by_frame[:, column])
        score = float(calibrated(margins[column], MARGIN, 1.0))
        verdict: Verdict = "normal" if score < SURE_NORMAL else "abnormal" if score > SURE_ABNORMAL else "insufficient"
        reason = "" if verdict == "normal" else _reason(rule, clip.embeddings[order[0]])
        return Judgement(clip, verdict, score, rule.kind, reason, tuple(clip.times_s[order].tolist()))


def _telling(margins: Scores) -> Scores:
    return np.asarray(np.sort(margins, axis=0)[-TELLING_FRAMES:].mean(axis=0), np.float32)


def _reason(rule: Rule, embedding: Scores) -> str:
    sign = rule.signs[int(logits(embedding[None], [WORDING.format(sign) for sign in rule.signs]).argmax())]
    return f"the picture looks more like {sign} than like anything ordinary"
