"""Look in one file for the person or vehicle in a picture."""

import math
from dataclasses import dataclass

from tool_runtime.errors import MediaError
from tool_runtime.footage import Footage
from tool_runtime.matching.following import size_wh
from tool_runtime.matching.gallery import Gallery, Subject, gallery_of, whole_picture
from tool_runtime.matching.kinds import Kind
from tool_runtime.matching.scoring import evidence_of
from tool_runtime.matching.second_look import with_likely_views
from tool_runtime.matching.views import View, views_of
from tool_runtime.media.source import Media
from tool_runtime.media.stills import is_picture
from tool_runtime.results import Finding
from tool_runtime.tools.base import Evidence


@dataclass(frozen=True)
class Query:
    view: View
    flaw: str | None = None
    """Why nothing can be called a match to it."""
    choice: str | None = None
    """Which subject was taken, where the picture shows several."""


def search(footage: Footage, kind: Kind, picture: Media) -> Evidence:
    query = _query(kind, picture)
    gallery = gallery_of(kind, footage.media, footage.span)
    subjects = with_likely_views(gallery, footage, kind, picture, query.view)
    candidates = [_candidate(subject, query, kind, footage.media.name) for subject in subjects]
    small = f"{gallery.too_small} too small to compare in {footage.media.name}" if gallery.too_small else None
    doubt = query.flaw or _doubt(gallery, query, kind, footage.media.name) or (None if candidates else small)
    return evidence_of(candidates, kind.scale, "appearance", doubt, [query.choice, small])


def _query(kind: Kind, picture: Media) -> Query:
    if not is_picture(picture):
        raise MediaError(picture.name, f"the query must be a picture of the {kind.noun}, so save a frame or a crop")
    shown = [subject.views[0] for subject in gallery_of(kind, picture, (0.0, 0.0)).subjects]
    if not shown:
        (view,) = views_of(Footage(picture, (0.0, 0.0), {}), kind, whole_picture(kind, picture).sightings).values()
        return Query(view, flaw=f"no {kind.noun} large enough to compare was seen in {picture.name}")
    view = max(shown, key=lambda view: view.sighting.score * math.prod(size_wh(view.sighting.box)))
    if view.blank:
        return Query(view, flaw=f"{picture.name} is blank")
    choice = f"the largest of {len(shown)} {kind.plural} in {picture.name} was looked for, at {list(view.sighting.box)}"
    return Query(view, choice=choice if len(shown) > 1 else None)


def _candidate(subject: Subject, query: Query, kind: Kind, media: str) -> Finding:
    likenesses = [float(view.vector @ query.view.vector) for view in subject.views]
    nearest = subject.views[likenesses.index(max(likenesses))].sighting
    return Finding(
        label=subject.label,
        score=kind.scale.score(max(likenesses), fit=not query.flaw),
        media=media,
        start_s=round(subject.span[0], 3),
        end_s=round(subject.span[1], 3),
        at_s=nearest.at_s,
        box=nearest.box,
    )


def _doubt(gallery: Gallery, query: Query, kind: Kind, media: str) -> str | None:
    if gallery.hurried:
        return f"{media} is so busy that some {kind.plural} may not have been compared"
    views = [view for subject in gallery.subjects for view in subject.views]
    if views and all(view.colourless != query.view.colourless for view in views):
        return "a picture without colour was compared with one in colour, which can hide a match"
    return None
