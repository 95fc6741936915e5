"""Plan: choose the rules that suit the setting, and make one for a kind of event that the question names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tool_runtime.anomaly.perceive import Setting
from tool_runtime.anomaly.rules import MAX_PHRASE_CHARS, Rule
from tool_runtime.vision.places import PLACES
from tool_runtime.vision.prompts import Scores, worded_logits

CLOSE_WORDINGS = ("cctv footage of {}",)
"""On both sides of each contrast. Without it, any grainy picture from above looks like a crime to the embedder."""
WHOLE_WORDINGS = ("{}", *CLOSE_WORDINGS)
BEST_RULES = 5
PLAUSIBLE_CHANCE = 0.15
KEEP_MARGIN = -1.5
"""A plausible rule that some frame fits this well stays in the plan, even beyond the best five."""
ANYONE = re.compile(r"^(?:is |was |did |does )?(?:there )?(?:any|some)(?:one|body)\b", re.IGNORECASE)
FILLER = re.compile(r"^(?:(?:an?|any|the|person|signs? of) )+", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    rules: tuple[Rule, ...]
    calm: tuple[str, ...]
    """Captions of harmless pictures."""

    def margins(self, embeddings: NDArray[np.float32], wordings: Sequence[str] = WHOLE_WORDINGS) -> Scores:
        """How far a rule's signs beat anything calm, in logits past its threshold. A row a picture, a column a rule."""
        groups = [*(rule.signs for rule in self.rules), self.calm]
        fits = worded_logits(embeddings, [caption for group in groups for caption in group], wordings)
        starts = np.cumsum([0, *map(len, groups[:-1])])
        best = np.logaddexp.reduceat(fits, starts, axis=1)
        return np.asarray(best[:, :-1] - best[:, -1:] - [rule.threshold for rule in self.rules], np.float32)

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(rule.kind for rule in self.rules))


def places_in(rules: Sequence[Rule]) -> list[str]:
    return list(dict.fromkeys([*PLACES, *(place for rule in rules for place in rule.places)]))


def unplanned(rules: Sequence[Rule]) -> Plan:
    """Every rule, whatever the setting."""
    calm = [*(caption for rule in rules for caption in rule.calm), *(f"a {place}" for place in places_in(rules))]
    return Plan(tuple(rules), tuple(dict.fromkeys(calm)))


def rules_asked_for(text: str | None, rules: Sequence[Rule]) -> list[Rule]:
    """The rules that the text names, and a new one made from its words if it says more than a name."""
    phrase = ANYONE.sub("a person", (text or "").strip(" ?!.。？"))[:MAX_PHRASE_CHARS]
    named = [rule for rule in rules if _names_of(rule).search(phrase)]
    if not phrase.strip() or any(_names_of(rule).fullmatch(FILLER.sub("", phrase)) for rule in named):
        return named
    return [*named, Rule(kind=phrase, signs=(phrase,))]


def _names_of(rule: Rule) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, (rule.kind, *rule.also_called)))})(?:e?s)?\b", re.IGNORECASE)


def plan_for(setting: Setting, embeddings: NDArray[np.float32], rules: Sequence[Rule], asked: Sequence[Rule]) -> Plan:
    """The rules asked for, then those that are plausible in the place, the best fitting first."""
    everything = unplanned(rules)
    plausible = [rule for rule in rules if not rule.places or setting.chance_of(rule.places) >= PLAUSIBLE_CHANCE]
    candidates = plausible or list(rules)
    peaks = Plan(tuple(candidates), everything.calm).margins(embeddings).max(axis=0)
    ranked = enumerate(np.argsort(-peaks).tolist())
    best = [candidates[column] for rank, column in ranked if rank < BEST_RULES or peaks[column] >= KEEP_MARGIN]
    return Plan(tuple(dict.fromkeys([*asked, *best])), everything.calm)
