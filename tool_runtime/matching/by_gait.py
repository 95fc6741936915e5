"""Look in one file for whoever walks as the person in another does."""

from tool_runtime.footage import Footage
from tool_runtime.matching.following import size_wh
from tool_runtime.matching.gait import LEAST_STEPS
from tool_runtime.matching.scoring import Scale, evidence_of
from tool_runtime.matching.walks import Walk, walks_in
from tool_runtime.media.source import Media
from tool_runtime.results import Finding
from tool_runtime.tools.base import Evidence

SCALE = Scale(match=3.45, near=2.9, softness=0.3)


def search(footage: Footage, query: Media) -> Evidence:
    shown = walks_in(query, (0.0, 0.0) if query.path.is_dir() else Footage.whole(query).span).walks
    wanted = max(shown, key=_prominence, default=None)
    too_few = f"too few steps are visible in {query.name}: it must show a whole person taking {LEAST_STEPS} or more"
    if wanted is None:
        return Evidence(0.0, candidates=[], doubt=too_few)

    name, seen = footage.media.name, walks_in(footage.media, footage.span)
    unmeasured = seen.people - sum(walk.gait.is_enough for walk in seen.walks)
    doubt = choice = None
    if not wanted.gait.is_enough:
        doubt = too_few
    elif unmeasured:
        doubt = f"too few steps could be measured for {unmeasured} of the {seen.people} seen in {name}"
    if len(shown) > 1 and (sighting := wanted.sighting):
        choice = f"the largest walker in {query.name} was looked for, at {list(sighting.box)} at {sighting.at_s:.1f} s"
    return evidence_of([_candidate(walk, wanted, name) for walk in seen.walks], SCALE, "gait", doubt, [choice])


def _prominence(walk: Walk) -> tuple[bool, int]:
    return walk.gait.is_enough, size_wh(walk.sighting.box)[1] if walk.sighting else 0


def _candidate(walk: Walk, wanted: Walk, media: str) -> Finding:
    return Finding(
        label="person",
        score=SCALE.score(walk.gait.likeness(wanted.gait), fit=walk.gait.is_enough and wanted.gait.is_enough),
        media=media,
        start_s=round(walk.span[0], 3),
        end_s=round(walk.span[1], 3),
        at_s=walk.sighting.at_s if walk.sighting else 0.0,
        box=walk.sighting.box if walk.sighting else None,
        reason=None if walk.gait.is_enough else "too few steps to compare",
    )
