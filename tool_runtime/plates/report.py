"""Plates as evidence, with or without one that was asked for."""

from collections.abc import Iterable, Sequence

from tool_runtime.footage import Footage
from tool_runtime.plates.judge import Plate
from tool_runtime.plates.match import Match, match_of
from tool_runtime.plates.text import has_common_layout
from tool_runtime.results import Finding
from tool_runtime.tools.base import Evidence
from tool_runtime.vision.detections import whole_pixels
from tool_runtime.vision.findings import FOUND_SCORE

NEAR_SCORE = FOUND_SCORE
"""The most that a near match scores, so that it never comes before a true one."""
VOUCHED_SCORE = 0.6
MOST_NOTED = 20


def evidence_of(footage: Footage, searched_s: Iterable[float], plates: Sequence[Plate], asked: str | None) -> Evidence:
    scored = sorted(((plate, _score(plate, asked)) for plate in plates), key=lambda pair: -pair[1])
    timeline = dict.fromkeys(searched_s, 0.0)
    for plate, score in reversed(scored):
        timeline |= {sighting.at_s: score for sighting in plate.sightings}

    findings = [_finding(footage, plate, score, asked) for plate, score in scored if score >= FOUND_SCORE]
    left = [plate for plate, score in scored if score < FOUND_SCORE]
    unread = [plate for plate in left if plate.legibility < FOUND_SCORE <= plate.likeness]
    others = [plate.verdict.text for plate in left if plate.score >= FOUND_SCORE]
    unlike = [plate.verdict.text for plate in left if plate.likeness < FOUND_SCORE <= plate.legibility]
    name = footage.media.name
    return Evidence(
        score=scored[0][1] if scored else 0.0,
        findings=findings,
        timeline=sorted(timeline.items()),
        notes=[
            *_note(f"Other plates in {name}", others),
            *_note(f"Laid out like a plate, but not seen to be on one, in {name}", filter(has_common_layout, unlike)),
        ],
        doubt=_doubt(footage, unread),
        remark=f"other plates were read, but none matches {asked}" if others and not findings else None,
    )


def _note(heading: str, texts: Iterable[str]) -> list[str]:
    texts = list(dict.fromkeys(texts))
    more = f" and {len(texts) - MOST_NOTED} more" if len(texts) > MOST_NOTED else ""
    return [f"{heading}: {', '.join(texts[:MOST_NOTED])}{more}."] if texts else []


def _score(plate: Plate, asked: str | None) -> float:
    if asked is None:
        return plate.score
    match = match_of(asked, plate.verdict.text)
    if match is None:
        return 0.0
    if match is Match.NEAR:
        return min(plate.score, NEAR_SCORE)
    # A whole plate is not read right by chance, however faint or oddly mounted it is.
    vouched = match is Match.EXACT and (plate.likeness >= FOUND_SCORE or has_common_layout(plate.verdict.text))
    return max(plate.score, VOUCHED_SCORE) if vouched else plate.score


def _finding(footage: Footage, plate: Plate, score: float, asked: str | None) -> Finding:
    text, rival = plate.verdict.text, plate.verdict.rival
    reasons = [f"{match.value} for {asked}"] if asked and (match := match_of(asked, text)) else []
    reasons += [f"it may also read {rival}"] if rival else []
    return Finding(
        label=f"plate {text}",
        text=text,
        score=round(score, 4),
        media=footage.media.name,
        start_s=round(plate.sightings[0].at_s, 3),
        end_s=round(plate.sightings[-1].at_s, 3),
        at_s=plate.best.at_s,
        box=whole_pixels(plate.best.outline.xyxy_px.clip(0, (footage.probe.width, footage.probe.height) * 2)),
        reason="; ".join(reasons) or None,
    )


def _doubt(footage: Footage, unread: Sequence[Plate]) -> str | None:
    if not unread:
        return None
    what = "what looks like a plate" if len(unread) == 1 else f"what look like {len(unread)} plates"
    first = f", first at {min(plate.best.at_s for plate in unread):.1f} s" if footage.probe.kind == "video" else ""
    return f"{what} could not be read{first}"
