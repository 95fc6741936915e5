"""Which files and times each clause is about."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from analysis.questions.clauses import Clause
from analysis.questions.marks import CAMERA, MARK, TIME, Marks, Mention, Stretch
from analysis.questions.reading import ALARMS, UNKNOWN
from analysis.questions.text import fold, is_bare, only_points, says, words
from analysis.request import AskBack, Looks
from analysis.wording import clock, listing
from tool_runtime.spans import Span

Limit = TypeVar("Limit")
OVERHANG_S = 1.0
"""A range may end this far past the file's end, since players round lengths."""


@dataclass(frozen=True)
class Scope:
    """With no mentions it is every file, and with no stretches, all of each."""

    mentions: tuple[Mention, ...] = ()
    stretches: tuple[Stretch, ...] = ()
    excluded: frozenset[str] = frozenset()


def scope_of(clause: Clause, clauses: list[Clause], marks: Marks) -> Scope:
    """A clause's own files and times, or else those of its neighbours."""
    own = _own(clause.text, marks)
    others = [other for other in clauses if other is not clause]
    position = next(index for index, other in enumerate(clauses) if other is clause)
    before = list(reversed(clauses[:position]))
    after = [other for other in clauses[position + 1 :] if other.sentence == clause.sentence or not other.intents]
    lenders = [other for other in before + after if not other.dismissed or says("there", clause.text)]
    lent = [(other, _own(other.text, marks)) for other in lenders]

    mentions = _with_lent(own.mentions, clause, lent)
    stretches = own.stretches or next(
        (scope.stretches for other, scope in lent if scope.stretches and _shares_time(own, other, scope, clause)), ()
    )
    if any(says("open_ended", other.text) for other in clauses):
        stretches = ()
    excluded = own.excluded.union(*(_own(other.text, marks).excluded for other in others if not other.intents))
    scope = Scope(mentions, stretches, excluded)
    may_clear = bool({*ALARMS, UNKNOWN} & set(clause.intents))
    for other in others:
        adds = not other.dismissed and other not in before and (not other.intents or says("repeat", other.text))
        if (other.extends or (may_clear and adds)) and not _seeks(clause):
            scope = _widened(scope, other.text, marks)
    if not may_clear:
        return scope
    if not (says("there", clause.text) or says("then", clause.text)):
        scope = _with_all_lent(scope, own, [(other, lends) for other, lends in lent if not other.dismissed])
    if says("retraction", marks.outline(" ".join(other.text for other in clauses))):
        scope = replace(scope, excluded=frozenset())
    return _loosened(scope, [marks.outline(other.text) for other in clauses if not other.dismissed])


def _with_all_lent(scope: Scope, own: Scope, lent: list[tuple[Clause, Scope]]) -> Scope:
    """The nearest neighbour need not be the one that is meant, and one that only tells something confines nothing."""
    told = [lends for other, lends in lent if other.only_tells]
    if not own.mentions and any(lends.mentions for lends in told):
        scope = replace(scope, mentions=_missing(scope.mentions))
    if not own.stretches and any(lends.stretches for lends in told):
        scope = replace(scope, stretches=())
    if not own.mentions:
        places = (each for _, lends in lent for each in _places(lends))
        scope = replace(scope, mentions=_adding(scope.mentions, places))
    if not own.stretches:
        times = (each for other, lends in lent if not other.intents for each in lends.stretches)
        scope = replace(scope, stretches=_adding(scope.stretches, times))
    return scope


def _loosened(scope: Scope, texts: list[str]) -> Scope:
    for text in texts:
        kept = re.sub(f"{words('exclusion').pattern} ?{MARK}+", "", fold(text))
        examples = re.findall(f"{words('example').pattern}(?:{words('link').pattern})*({MARK})", kept)
        if says("loose_place", text) or CAMERA in examples:
            scope = replace(scope, mentions=_missing(scope.mentions))
        if says("loose_time", text) or TIME in examples:
            scope = replace(scope, stretches=())
    return scope


def _widened(scope: Scope, text: str, marks: Marks) -> Scope:
    """Asking "what about" something that cannot be placed lifts every limit."""
    more = _own(text, marks)
    places = _places(more)
    is_unplaced = says("what_about", text) and not (places or more.stretches)
    mentions, stretches = _adding(scope.mentions, places), _adding(scope.stretches, more.stretches)
    if is_unplaced or says("everywhere", text):
        mentions = _missing(mentions + places)
    return replace(scope, mentions=mentions, stretches=() if is_unplaced or says("throughout", text) else stretches)


def _adding(limits: tuple[Limit, ...], more: Iterable[Limit]) -> tuple[Limit, ...]:
    """No limit stays no limit."""
    return tuple(dict.fromkeys([*limits, *more])) if limits else ()


def _places(scope: Scope) -> tuple[Mention, ...]:
    return tuple(mention for mention in scope.mentions if not (mention.reference or mention.general))


def _seeks(clause: Clause) -> bool:
    return bool({"match", "gait"} & set(clause.intents))


def _with_lent(own: tuple[Mention, ...], clause: Clause, lent: list[tuple[Clause, Scope]]) -> tuple[Mention, ...]:
    """The picture that a clause searches for does not say where to search, for it or for its neighbours."""
    seeks = _seeks(clause)
    if own and not (seeks and all(mention.reference for mention in own)):
        return own
    if seeks:
        own += tuple(
            mention for other, scope in lent if not other.intents for mention in scope.mentions if not mention.general
        )
    if not all(mention.reference for mention in own):
        return own
    if says("everywhere", clause.text):
        return own + _missing(mention for other, scope in lent if not other.intents for mention in scope.mentions)
    places = [_places(scope) for _, scope in lent]
    others = [] if own else [scope.mentions for _, scope in lent]
    return own + next(filter(None, [*places, *others]), ())


def _missing(mentions: Iterable[Mention]) -> tuple[Mention, ...]:
    """Beside "anywhere", a camera narrows nothing, but one that the case lacks must still be owned up to."""
    return tuple(replace(mention, vague=True) for mention in mentions if not mention.files)


def _shares_time(own: Scope, other: Clause, lent: Scope, clause: Clause) -> bool:
    if says("throughout", clause.text):
        return False
    if says("then", clause.text):
        return True
    if not other.intents:  # "The guard left at 2:00" does not confine the question to that moment.
        return (
            is_bare(other.text)
            or only_points(other.text)
            or all(stretch.at_s is None or stretch.wall_clock for stretch in lent.stretches)
        )
    placed = (any(not mention.reference for mention in scope.mentions) for scope in (own, lent))
    return other.sentence == clause.sentence and not all(placed)


def _own(text: str, marks: Marks) -> Scope:
    """A time that is set aside narrows nothing. A camera that is set aside is left out."""
    aside = "".join(re.findall(f"{words('exclusion').pattern} ?({MARK}+)", fold(text)))
    kept = marks.within(re.sub(MARK, lambda found: "" if found[0] in aside else found[0], text))
    mentions = tuple(mark for mark in kept if isinstance(mark, Mention))
    stretches = [mark for mark in kept if isinstance(mark, Stretch)]
    match stretches:
        case [Stretch(end=None) as after, Stretch(start=0, end=end) as before] if end and 0 < after.start < end:
            if not says("two_stretches", marks.outline(text)):
                stretches = [replace(after, end=before.end)]
    if any(not mention.general and not mention.picture for mention in mentions):
        mentions = tuple(mention for mention in mentions if not mention.general)
    if says("everywhere", text) or says("in_passing", text):
        mentions = tuple(mention for mention in mentions if mention.picture and mention.files) + _missing(mentions)
    excluded = {file for mark in marks.within(aside) if isinstance(mark, Mention) for file in mark.files}
    return Scope(mentions, tuple(stretches), frozenset(excluded))


def files_in(scope: Scope, looks: Looks, spare: frozenset[str]) -> tuple[list[str], list[AskBack]]:
    """`spare` files, such as reference pictures, are searched only when nothing else is named."""
    everything = [name for name in looks if name not in scope.excluded | spare] or [*looks]
    unknown = [mention for mention in scope.mentions if not mention.files]
    # "The photo" may fit several pictures, but it means the one that is searched for.
    places = [mention for mention in scope.mentions if not (mention.picture and spare & set(mention.files))]
    named = [file for mention in places for file in mention.files if file not in spare]
    if any(mention.vague for mention in unknown) or not (named or unknown):
        named = everything
    ask_backs = [
        AskBack.about(
            mention.words,
            "no file in this case goes by that name",
            f'Which file do you mean by "{mention.words}"? The case holds {listing(looks)}.',
        )
        for mention in unknown
    ]
    return list(dict.fromkeys(named)), ask_backs


def spans_in(scope: Scope, files: list[str], looks: Looks) -> tuple[list[tuple[str, Span | None]], list[AskBack]]:
    """Each file with each span to check in it. A picture has no times, so it is checked whole."""
    parts: list[tuple[str, Span | None]] = []
    ask_backs: list[AskBack] = []
    videos = [file for file in files if looks[file].probe.kind == "video"]
    for file in files:
        if not scope.stretches or (file not in videos and (scope.mentions or not videos)):
            parts.append((file, None))
    for stretch in scope.stretches:
        for file in videos:
            spans, doubts = _placed(stretch, file, looks[file].probe.duration_s)
            parts += [(file, span) for span in spans]
            ask_backs += doubts
    return parts, ask_backs


def _placed(stretch: Stretch, file: str, duration_s: float) -> tuple[list[Span | None], list[AskBack]]:
    start_s, end_s = span = stretch.span(duration_s)
    outside = start_s >= duration_s or (stretch.at_s or 0) > duration_s + OVERHANG_S
    if stretch.wall_clock:
        question = (
            f'Is "{stretch.words}" a time of day? I know only times from the start of a file: '
            'give it as, say, "from 10 min to 12 min".'
        )
        doubt = AskBack.about(file, f'"{stretch.words}" could not be placed in it', question, (0, duration_s))
        return [None if outside or span == (0, duration_s) else span], [doubt]
    question = f"{file} ends at {clock(duration_s)}. Which part of it do you mean?"
    if outside:
        return [], [AskBack.about(file, "the file ends before that", question, span)]
    if end_s > duration_s + OVERHANG_S and not stretch.elastic:
        return [span], [AskBack.about(file, "the file ends before that", question, (duration_s, end_s))]
    return [span], []
