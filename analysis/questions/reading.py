"""What one clause asks for, from its keywords and the classifier's scores."""

from analysis.questions.keywords import keywords_in
from analysis.questions.sought import names_a_plate
from analysis.questions.text import says

HAZARDS = ("fire", "violence", "fall", "weapon")
ALARMS = (*HAZARDS, "open", "event")
UNKNOWN = "unknown"

PLAUSIBLE, LIKELY, SURE, MARGIN = 0.3, 0.5, 0.65, 0.12
"""A reading must be plausible, and lead by a margin every reading that would check another hazard."""
MATCH_PRIOR = 0.12
"""A picture beside a video is mostly there to be searched for."""


def intents_of(text: str, scores: dict[str, float], alone: bool, can_match: bool) -> list[str]:
    scores = scores | {"match": scores["match"] + MATCH_PRIOR * can_match}
    if not can_match and not says("pointing", text):  # "find the white van"
        scores |= {"match": 0.0, "objects": max(scores["objects"], scores["match"])}
    best = max(scores, key=scores.__getitem__)
    if named := keywords_in(text) or (["plates"] if names_a_plate(text) else []):
        if named == ["event"] and best == "match" and scores[best] >= SURE:  # "the photo shows a stolen car"
            return ["match"]
        missed = scores[best] >= LIKELY and best in HAZARDS and best not in named
        return [intent for intent in named if intent != "pose" or "gait" not in named] + [best] * missed

    rivals = [alarm for alarm in ALARMS if alarm != best and scores[alarm] > scores[best] - MARGIN]
    if not alone and not rivals and best not in ALARMS and scores["aside"] > scores[best] - MARGIN:
        return []
    if scores[best] < PLAUSIBLE:
        return [UNKNOWN]
    if best == "event" and scores[best] < scores["open"] + 2 * MARGIN:
        return ["open"]  # its words would be searched for, so it must clearly name an event
    if best in ("open", "event") or not rivals:
        return [] if best == "aside" else [best]
    return [best, *rivals] if {best, *rivals} <= {*HAZARDS} else [UNKNOWN]
