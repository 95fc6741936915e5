"""PANDA's online mode: the five stages over the clip that ends now."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tool_runtime.anomaly.clips import CLIP_SAMPLES, Judgement, clips_of
from tool_runtime.anomaly.glance import LEFT_TO_THE_FIRE_TOOL
from tool_runtime.anomaly.judge import EmbeddingJudge
from tool_runtime.anomaly.memory import Cases, usual_margins
from tool_runtime.anomaly.perceive import Setting, perceive
from tool_runtime.anomaly.plan import Plan, places_in, plan_for, rules_asked_for, unplanned
from tool_runtime.anomaly.reflect import VIEWS_A_ROUND, Reflection
from tool_runtime.anomaly.rules import Rule, load_rules
from tool_runtime.live.recent import Look, Recent
from tool_runtime.live.reports import Sighting

PERCEIVED_FRAMES = 10
PERCEIVE_EVERY_S = 30.0
REMEMBER_EVERY_S = 5.0
REMEMBERED_FRAMES = 720
REMEMBERED_CASES = 50
REFLECT_EVERY_S = 10.0
ALERT_SCORE = 0.75
"""Above the tool's own threshold, since a camera is judged every second of the day."""
SAME_HAZARD = {
    **dict.fromkeys(LEFT_TO_THE_FIRE_TOOL, "fire"),
    **dict.fromkeys(("fighting", "assault", "abuse"), "violence"),
}


class Online:
    def __init__(self, events: Sequence[str], with_site_rules: bool) -> None:
        self._events, self._with_site_rules = events, with_site_rules
        self._everyday: deque[NDArray[np.float32]] = deque(maxlen=REMEMBERED_FRAMES)
        self._cases = Cases()
        self._setting: Setting | None = None
        self._perceived_s = self._remembered_s = self._reflected_s = float("-inf")

    def judge(self, looks: Sequence[Look], may_reflect: bool) -> list[Sighting]:
        now_s = looks[-1].at_s
        if now_s - self._remembered_s >= REMEMBER_EVERY_S:
            self._everyday.append(looks[-1].embedding)
            self._remembered_s = now_s
        if len(looks) < PERCEIVED_FRAMES or now_s - self._perceived_s >= PERCEIVE_EVERY_S:
            self._perceive(Recent(looks))
        if not (self._setting and self._rules):
            return []

        recent = Recent(looks[-CLIP_SAMPLES:])
        clip = clips_of(recent.samples)[-1]
        # Planned for each clip: rules chosen on calm frames would not be those of the event to come.
        plan = plan_for(self._setting, clip.embeddings, self._rules, self._asked)
        if not self._with_site_rules:
            plan = Plan(tuple(self._asked), plan.calm)
        judge = EmbeddingJudge(plan, np.array([self._usual[rule] for rule in plan.rules], np.float32))
        (judgement,) = judge.first([clip])
        if judgement.verdict == "insufficient":
            has_time = may_reflect and now_s - self._reflected_s >= REFLECT_EVERY_S
            judgement = self._reflect(judgement, Reflection(recent, judge, self._cases, has_time * VIEWS_A_ROUND))
            self._reflected_s = now_s if has_time else self._reflected_s
        if judgement.verdict == "normal" or judgement.score < ALERT_SCORE:
            return []
        kind = SAME_HAZARD.get(judgement.kind, f"anomaly: {judgement.kind}")
        return [Sighting(kind, judgement.kind, judgement.score, judgement.reason)]

    def _perceive(self, recent: Recent) -> None:
        """Again and again, since night falls and the site's rules change."""
        site = [rule for rule in load_rules() if rule.enabled]
        self._asked = [rule for event in self._events for rule in rules_asked_for(event, site)]
        self._rules: list[Rule] = site or self._asked
        self._perceived_s = recent.span[1]
        if rules := list(dict.fromkeys([*self._rules, *self._asked])):
            self._setting = perceive(recent, places_in(self._rules), None)
            margins = unplanned(rules).margins(np.array(self._everyday))
            usual = usual_margins(margins, len(self._everyday) * REMEMBER_EVERY_S)
            self._usual = dict(zip(rules, usual.tolist(), strict=True))

    def _reflect(self, first: Judgement, reflection: Reflection) -> Judgement:
        last = reflection.on(first)
        del self._cases.settled[:-REMEMBERED_CASES]
        return last
