"""What one clause asks for, from its keywords and the classifier's scores."""

from analysis.questions.keywords import keywords_in
from analysis.questions.sought import names_a_plate
from analysis.questions.text import says

HAZARDS = ("fire", "violence", "fall", "weapon")
ALARMS = (*HAZARDS, "open", "event")
SEARCHES = ("match", "gait", "plates")
UNKNOWN = "unknown"

PLAUSIBLE, LIKELY, SURE, MARGIN = 0.3, 0.5, 0.65, 0.12
"""A reading must be plausible, and lead by a margin every reading that would check another hazard."""
REMOTE = 0.2
"""With all alarms together below this, a clause is not about danger."""
MATCH_PRIOR = 0.12
"""A picture beside a video is mostly there to be searched for, and twice as surely when the words point at someone."""
PLATE_PRIOR = 0.25
"""Letters mixed with digits are mostly part of a plate."""


def intents_of(text: str, scores: dict[str, float], alone: bool, can_match: bool) -> list[str]:
    scores = _with_priors(text, scores, can_match)
    if alone and scores["chat"] >= PLAUSIBLE and _is_harmless(scores):  # "Hi" is an aside only beside a request
        scores |= {"chat": scores["chat"] + scores["aside"], "aside": 0.0}
    best = max(scores, key=scores.__getitem__)
    if named := keywords_in(text):
        return _with_keywords(named, scores, text, alone)
    if names_a_plate(text):
        return ["plates"] + [best] * (best in ALARMS and scores[best] >= PLAUSIBLE)
    if min(scores["pose"], scores["violence"]) >= LIKELY:
        return ["pose", "violence"]

    rivals = [alarm for alarm in ALARMS if alarm != best and scores[alarm] > scores[best] - MARGIN]
    if not alone and not rivals and best not in ALARMS and scores["aside"] > scores[best] - MARGIN:
        return []
    if scores[best] < PLAUSIBLE:
        return [] if not alone and _is_harmless(scores) else [UNKNOWN]
    if best in HAZARDS and scores[best] < LIKELY:  # checking one hazard alone on a guess could clear the wrong thing
        return [UNKNOWN]
    if best == "event" and scores[best] < scores["open"] + 2 * MARGIN:
        return ["open"]  # its words would be searched for, so it must clearly name an event
    if best in ("open", "event"):
        return [best]
    if scores["open"] + scores["event"] > scores[best] - MARGIN:
        return [UNKNOWN]
    if not rivals:
        return [] if best == "aside" else [best]
    return [best, *rivals] if {best, *rivals} <= {*HAZARDS} else [UNKNOWN]


def _with_keywords(named: list[str], scores: dict[str, float], text: str, alone: bool) -> list[str]:
    """A sure classifier may add to the keywords, and overrule any but a hazard's."""
    best = max(scores, key=scores.__getitem__)
    kept = [intent for intent in named if intent != "pose" or "gait" not in named]
    if scores[best] >= SURE and best not in kept and (best != "aside" or not alone):
        binding = HAZARDS if best in SEARCHES else ALARMS  # "the photo shows a stolen car"
        kept = [intent for intent in kept if intent in binding or scores[intent] >= REMOTE]
        kept += [best] * (best in SEARCHES or not (kept or best == "aside"))
    missed = [intent for intent in HAZARDS if intent not in kept and scores[intent] >= LIKELY]
    displaced = best in (*SEARCHES, "scene") and best not in kept and scores[best] >= LIKELY
    missed += [best] * displaced  # or the report could clear a hazard and never answer what was asked
    missed += ["pose"] * ("violence" in kept and "pose" not in kept and scores["pose"] >= LIKELY)
    return kept + ([] if says("idiom", text) else missed)


def _with_priors(text: str, scores: dict[str, float], can_match: bool) -> dict[str, float]:
    scores = scores | {"plates": scores["plates"] + PLATE_PRIOR * names_a_plate(text, least_chars=3)}
    if can_match:
        scores["match"] += MATCH_PRIOR * (2 if says("pointing", text) or says("pronoun", text) else 1)
    elif not says("pointing", text):  # "find the white van"
        scores |= {"match": 0.0, "objects": max(scores["objects"], scores["match"])}
    elif scores["match"] < LIKELY:
        scores["match"] = 0.0
    if scores["chat"] < PLAUSIBLE + MARGIN and not _is_harmless(scores):  # it would check nothing at all
        scores["chat"] = 0.0
    return scores


def _is_harmless(scores: dict[str, float]) -> bool:
    return sum(max(0, scores[alarm]) for alarm in ALARMS) < REMOTE
