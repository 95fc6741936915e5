"""Find weapons: look closely at each person's hands, then check that it shows in nearby frames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tool_runtime.footage import Footage
from tool_runtime.models.grounding import grounder
from tool_runtime.models.pose import ELBOWS, WRISTS
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.crops import Edges, square_around, square_at
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.findings import findings_in
from tool_runtime.vision.grounded import grounded
from tool_runtime.vision.moments import SPARSEST_S, new_moments, suspect_moments
from tool_runtime.vision.people import BODY_MARGIN, Person, embed_parts, people_at
from tool_runtime.vision.poses import keypoints_of
from tool_runtime.vision.prompts import Contrast, Scores, calibrated, logits
from tool_runtime.vision.shots import cuts_in
from tool_runtime.vision.weapon_words import WEAPONS, holding

FOUND_MARGIN = -2.2
CAUTION_PER_DOUBLING, MOST_CAUTION = 0.22, 1.5
"""Each look is a chance of a fluke, so the more a shot has, the more it takes."""
UNSURE_SCORE = 0.4
MARGIN_WIDTH = 1.2
SCENE_WEIGHT = 0.25
WHOLE_FRAME_PENALTY = 0.5
SUSPECT_MARGIN = -1.5
"""A whole frame that looks this armed is always looked at closely."""
CLOSER_LOOK_MARGIN = -2.5
CLOSER_SIDE = 0.62
NEARBY_S = 0.4
MOST_PEOPLE = 6
PEOPLE_A_TURN = 3
"""In a crowded video, the largest `MOST_PEOPLE` take turns."""
LEAST_PERSON_PX = 40
LEAST_PERSON_FOR_HANDS_PX = 80
HAND_SIDE = 0.4
"""Of the person's length."""
LEAST_HAND_SIDE_PX = 48
HANDS_TOGETHER = 0.25
BEYOND_WRIST = 0.35
"""Of the forearm's length."""


@dataclass(frozen=True, eq=False)
class Look:
    at_s: float
    margin: float
    label: str
    box: Edges | None


def weapons_in(footage: Footage, named: Sequence[str]) -> Evidence:
    """`named` things count as weapons, as well as guns and knives."""
    weapons = list(dict.fromkeys([*WEAPONS, *(words for words in named if words.removesuffix("s") != "weapon")]))
    samples = footage.samples
    suspicion = holding(weapons).margins(samples.embeddings)
    seen = people_at(footage, [*new_moments(footage), *suspect_moments(samples, suspicion, SUSPECT_MARGIN)])
    looks = _looks(footage, _in_turns(seen) if len(seen) > MOST_PEOPLE else seen, weapons)
    if footage.probe.kind == "video":
        shots = np.searchsorted(samples.times_s[cuts_in(samples)], [look.at_s for look in looks], "right")
        cautions = (CAUTION_PER_DOUBLING * np.log2(np.bincount(shots)[shots])).clip(max=MOST_CAUTION).tolist()
        looks = [_confirmed(footage, look, weapons, caution) for look, caution in zip(looks, cautions, strict=True)]
    by_time = _while_still(footage, looks)
    timeline = [(at_s, float(calibrated(look.margin, FOUND_MARGIN, MARGIN_WIDTH))) for at_s, look in by_time.items()]
    findings = findings_in(timeline, "weapon", footage.media.name, footage.span, SPARSEST_S, hold_score=0.35)
    for finding in findings:
        look = by_time[finding.at_s]
        finding.box = None if look.box is None else whole_pixels(look.box)
        finding.reason = f"it looks most like a {look.label}"
    at_s, peak = max(timeline, key=lambda point: point[1], default=(0.0, 0.0))
    unsure = footage.probe.kind == "video" and not findings and peak >= UNSURE_SCORE
    doubt = f"something at {at_s:.1f} s could be a {by_time[at_s].label}" if unsure else None
    crowd = max(seen.values(), key=len, default=[])
    limit = f"only the {MOST_PEOPLE} largest of {len(crowd)} people were looked at closely"
    return Evidence(peak, findings, timeline, doubt=doubt, limit=limit if len(crowd) > MOST_PEOPLE else None)


def _while_still(footage: Footage, looks: Sequence[Look]) -> dict[float, Look]:
    """By time. A weapon stays in view for as long as the picture does not change."""
    by_time, held = {look.at_s: look for look in looks}, None
    for at_s, activity in zip(footage.samples.times_s.tolist(), footage.samples.activity, strict=True):
        held = by_time.get(at_s, None if activity else held)
        if held and held.margin >= FOUND_MARGIN:
            by_time[at_s] = held
    return dict(sorted(by_time.items()))


def _in_turns(seen: Mapping[float, list[Person]]) -> dict[float, list[Person]]:
    return {
        at_s: people if len(people) <= PEOPLE_A_TURN else people[turn % 2 : MOST_PEOPLE : 2]
        for turn, (at_s, people) in enumerate(seen.items())
    }


def _confirmed(footage: Footage, look: Look, weapons: Sequence[str], caution: float) -> Look:
    margin = look.margin - caution
    if calibrated(margin, FOUND_MARGIN, MARGIN_WIDTH) >= UNSURE_SCORE:
        nearby_s = set(footage.snap([max(look.at_s - NEARBY_S, 0), look.at_s + NEARBY_S])) - {look.at_s}
        second = max(
            (other.margin for other in _looks(footage, people_at(footage, nearby_s), weapons)), default=look.margin
        )
        margin = min(look.margin, second) - caution
    return replace(look, margin=margin)


def _looks(footage: Footage, seen: Mapping[float, list[Person]], weapons: Sequence[str]) -> list[Look]:
    """The most weapon-like part of each frame. The whole frame counts too, for a weapon that nobody holds."""
    contrast = holding(weapons)
    people = [p for found in seen.values() for p in found[:MOST_PEOPLE] if p.length_px >= LEAST_PERSON_PX]
    parts = _hands(footage, people)
    part_vectors = embed_parts(footage, parts)
    part_margins = _with_closer_look(footage, parts, contrast.margins(part_vectors), contrast)
    looks = []
    for at_s, whole in _whole_frames(footage, seen).items():
        rows = [row for row, part in enumerate(parts) if part[0] == at_s]
        vectors = np.vstack([whole, part_vectors[rows]])
        margins = np.append(contrast.margins(whole[None]), part_margins[rows])
        scene = SCENE_WEIGHT * margins[0]
        margins[0] -= WHOLE_FRAME_PENALTY
        best = int(margins.argmax())
        label = weapons[int(logits(vectors[[best]], contrast.positive[: len(weapons)]).argmax())]
        box = parts[rows[int(margins[1:].argmax())]][1] if rows else None
        looks.append(Look(at_s, float(margins[best] + scene), label, box))
    return _with_grounding(footage, looks, weapons) if grounder().draws_tight_boxes else looks


def _with_closer_look(
    footage: Footage, parts: Sequence[tuple[float, Edges]], margins: Scores, contrast: Contrast
) -> Scores:
    """A suspect part is averaged with its own middle: a weapon grows plainer there, and a fluke seldom does."""
    full_wh, suspects = (footage.probe.width, footage.probe.height), np.flatnonzero(margins >= CLOSER_LOOK_MARGIN)
    middles = [(parts[row][0], square_around(parts[row][1], CLOSER_SIDE, full_wh)) for row in suspects.tolist()]
    averaged = margins.copy()
    averaged[suspects] = (margins[suspects] + contrast.margins(embed_parts(footage, middles))) / 2
    return averaged


def _whole_frames(footage: Footage, times_s: Iterable[float]) -> dict[float, NDArray[np.float32]]:
    samples = footage.samples
    indexed = dict(zip(samples.times_s.tolist(), samples.embeddings[samples.rows], strict=True))
    known = indexed | footage.embeddings(at_s for at_s in times_s if at_s not in indexed)
    return {at_s: known[at_s] for at_s in times_s if at_s in known}


def _hands(footage: Footage, people: Sequence[Person]) -> list[tuple[float, Edges]]:
    """A square round each hand, or round the whole of someone too small for that."""
    full_wh = (footage.probe.width, footage.probe.height)
    near = [person for person in people if person.length_px >= LEAST_PERSON_FOR_HANDS_PX]
    parts = [(far.at_s, square_around(far.box, BODY_MARGIN, full_wh)) for far in people if far not in near]
    for person, points in zip(near, keypoints_of(footage, near), strict=True):
        side_px = max(HAND_SIDE * person.length_px, LEAST_HAND_SIDE_PX)
        hands = points[WRISTS, :2] + BEYOND_WRIST * (points[WRISTS, :2] - points[ELBOWS, :2])
        if np.linalg.norm(hands[0] - hands[1]) < HANDS_TOGETHER * side_px:
            hands = hands.mean(axis=0, keepdims=True)
        parts += [(person.at_s, square_at(hand, side_px, full_wh)) for hand in hands]
    return parts


def _with_grounding(footage: Footage, looks: list[Look], weapons: Sequence[str]) -> list[Look]:
    """An open-vocabulary detector adds what it finds, and its boxes are tighter than ours."""
    by_time = {look.at_s: look for look in looks}
    for spotted in grounded(footage, list(by_time), weapons):
        if spotted.box and spotted.score >= 0.5:
            margin = FOUND_MARGIN + MARGIN_WIDTH * float(np.log(spotted.score / max(1 - spotted.score, 0.01)))
            margin = max(margin, by_time[spotted.at_s].margin)
            by_time[spotted.at_s] = Look(spotted.at_s, margin, spotted.label, np.array(spotted.box, np.float32))
    return list(by_time.values())
