"""A search, told as evidence."""

from tool_runtime.errors import InputError
from tool_runtime.footage import Footage
from tool_runtime.navigation.look import Look
from tool_runtime.navigation.query import Query
from tool_runtime.navigation.search import Search, Segment
from tool_runtime.results import Finding, PictureRef
from tool_runtime.tools.base import Evidence

UNSURE_SCORE = 0.3
"""A miss that scores this much is too close to call."""


def search_for(footage: Footage, text: str | None) -> Search:
    query = Query.of(text or "")
    if not query.words:
        raise InputError('Say what to look for in `text`, such as "white van".')
    return Search(footage, query)


def find_segments(footage: Footage, text: str | None) -> Evidence:
    search = search_for(footage, text)
    if not (segments := search.segments()):
        return nothing_found(search)
    findings = [_finding(search, segment, segment.best) for segment in segments]
    times_s = [finding.at_s for finding in findings]
    sheet = PictureRef(media=footage.media.name, times_s=times_s, caption=f'Best matches for "{search.query.words}"')
    more = "; it may be seen at other times too" if search.cut_short and search.query.moment == "best" else ""
    return _evidence(search, findings, [sheet], more)


def find_frame(footage: Footage, text: str | None) -> Evidence:
    search = search_for(footage, text)
    name, query = footage.media.name, search.query
    if query.moment == "best" and (look := search.best()):
        segment = Segment(look.at_s, look.at_s, look, None, None)
    elif query.moment != "best" and (segments := search.segments()):
        segment, look = segments[0], search.edge(segments[0])
    else:
        return nothing_found(search)
    finding = _finding(search, segment, look).model_copy(update={"start_s": look.at_s, "end_s": look.at_s})
    caption = f'{"Best view" if query.moment == "best" else f"{query.moment.title()} sight"} of "{query.words}"'
    pictures = [PictureRef(media=name, times_s=[look.at_s], caption=caption)]
    if look.box:
        pictures.append(PictureRef(media=name, times_s=[look.at_s], box=look.box, caption=f"{caption}, close up"))
    return _evidence(search, [finding], pictures, f"; the box is {list(look.box)}" if look.box else "")


def nothing_found(search: Search) -> Evidence:
    nearest = max(search.looks.values(), key=lambda look: look.score)
    words, name = search.query.words, search.footage.media.name
    if nearest.score < UNSURE_SCORE:
        remark = f'nothing matched "{words}"; something small or briefly in view can be missed'
        return Evidence(nearest.score, timeline=search.timeline(), notes=[_note(search)], remark=remark)
    return Evidence(
        nearest.score,
        timeline=search.timeline(),
        notes=[_note(search)],
        doubt=f'the frame at {nearest.at_s:.1f} s of {name} is somewhat like "{words}", but not enough to say so',
        pictures=[PictureRef(media=name, times_s=[nearest.at_s], caption=f'Too close to call: "{words}"')],
    )


def _evidence(search: Search, findings: list[Finding], pictures: list[PictureRef], more: str) -> Evidence:
    if search.cut_short and search.query.moment != "best":
        more += f"; the search stopped before it was sure that this is the {search.query.moment} time"
    score = max(finding.score for finding in findings)
    return Evidence(
        score,
        findings,
        search.timeline(),
        notes=[_note(search)],
        pictures=pictures,
        remark=f"matched by appearance alone (score {score:.2f}){more}",
    )


def _finding(search: Search, segment: Segment, shown: Look) -> Finding:
    reasons = {
        "first": "already in view at the start" if segment.before_s is None else "its first appearance",
        "last": "still in view at the end" if segment.after_s is None else "its last appearance",
    }
    return Finding(
        label=search.query.words,
        score=round(segment.best.score, 4),
        media=search.footage.media.name,
        start_s=round(segment.start_s, 3),
        end_s=round(segment.end_s, 3),
        at_s=shown.at_s,
        box=shown.box,
        reason=reasons.get(search.query.moment) if search.footage.probe.kind == "video" else None,
    )


def _note(search: Search) -> str:
    ranked, name = len(search.footage.samples.times_s), search.footage.media.name
    return (
        f'Ranked {ranked} frames of {name} against "{search.query.words}", and looked closely at {len(search.looks)}.'
    )
