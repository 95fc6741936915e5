"""From a question to the checks that answer it. Every policy is held to the same reading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from analysis.questions.cameras import is_reference, lift_cameras
from analysis.questions.clauses import Clause, clauses_of
from analysis.questions.follow_ups import carried_over, joined
from analysis.questions.marks import MARK, Marks, Mention
from analysis.questions.reading import UNKNOWN
from analysis.questions.references import match_of, pictures_meant, walk_of
from analysis.questions.scope import Scope, files_in, scope_of, spans_in
from analysis.questions.sought import phrase_in, plates_in
from analysis.questions.spelled_out import lift_names_and_times
from analysis.questions.text import is_bare, says
from analysis.records import Run
from analysis.request import ASKED, HAZARD_TOOLS, AskBack, Check, Looks, Origin, Request

MOST_EARLIER = 5
_TOOLS = {
    "fire": HAZARD_TOOLS["fire"],
    "violence": HAZARD_TOOLS["violence"],
    "fall": HAZARD_TOOLS["fall"],
    "weapon": HAZARD_TOOLS["weapon"],
    "count": "count_crowd",
    "scene": "recognize_scene",
    "pose": "estimate_pose",
    "browse": "browse",
    "enhance": "enhance",
}
_TOOLS_WITH_TEXT = {"objects": "detect_objects", "moment": "find_segment", "zoom": "zoom", "describe": "describe"}


@dataclass(frozen=True)
class _Ask:
    """One intent, with the clause that gave it."""

    intent: str
    text: str
    question: str
    marks: Marks
    scope: Scope


@dataclass(frozen=True)
class _Call:
    tool: str
    arguments: dict[str, str]
    origin: Origin = "asked"
    why: str = ASKED


def understand(question: str, looks: Looks, earlier: Sequence[Run] = ()) -> Request:
    asks = _asks(question, looks, earlier[-MOST_EARLIER:])
    calls = [(ask, call) for ask in asks for call in _calls(ask, looks)]
    references = frozenset(
        call.arguments["query"] for _, call in calls if isinstance(call, _Call) and "query" in call.arguments
    )
    if references:  # so are the other pictures that are named like one
        pictures = [name for name, look in looks.items() if look.probe.kind == "picture"]
        unused = {name for name in pictures if is_reference(name)} if len(pictures) < len(looks) else set()
        references |= unused - {
            file for ask in asks for m in ask.scope.mentions if len(m.files) == 1 for file in m.files
        }
    checks: list[Check] = []
    ask_backs: list[AskBack] = []
    for ask, call in calls:
        if isinstance(call, AskBack):
            ask_backs.append(call)
            continue
        files, unknown = files_in(ask.scope, looks, references)
        if call.tool in HAZARD_TOOLS.values():  # a reference that is named in a question about a hazard is checked too
            named = (
                file
                for mark in ask.marks.within(ask.text)
                if isinstance(mark, Mention)
                for file in mark.files
                if file in references
            )
            files = list(dict.fromkeys([*files, *named]))
        parts, unplaced = spans_in(ask.scope, files, looks)
        ask_backs += unknown + unplaced
        checks += [Check(call.tool, file, span, call.arguments, call.origin, call.why) for file, span in parts]
    return Request(tuple(checks), tuple(ask_backs), guessed=any(ask.intent == UNKNOWN for ask in asks))


def _asks(question: str, looks: Looks, earlier: Sequence[Run]) -> list[_Ask]:
    marks = Marks()
    text = lift_cameras(lift_names_and_times(question, looks, marks), looks, marks)
    clauses = clauses_of(text, marks, can_match=len({look.probe.kind for look in looks.values()}) > 1)
    asks = [
        _Ask(intent, clause.text, text, marks, scope_of(clause, clauses, marks))
        for clause in clauses
        for intent in clause.intents
    ]
    # Poses come first, so that they can be passed on.
    wanted = sorted((ask for ask in asks if ask.intent != "chat"), key=lambda ask: ask.intent != "pose")
    if asks and not wanted and not any(ask.scope.mentions or ask.scope.stretches for ask in asks):
        return []
    whole = Clause(" ".join(clause.text for clause in clauses if not clause.dismissed or is_bare(clause.text)), 0)
    vague = _Ask(UNKNOWN, text, text, marks, scope_of(whole, [whole], marks))
    before = _asks(earlier[-1].question, looks, earlier[:-1]) if earlier else []
    if not before:
        return wanted or [vague]
    outline, covered = marks.outline(text), joined([ask.scope for ask in before])
    repeated = [
        replace(ask, scope=carried_over(vague.scope, outline, ask.scope, earlier[-1], looks, repeats=True))
        for ask in before
        if not wanted or says("repeat", text)
    ]
    if not wanted and not marks.lifted and says("continuation", text) and not is_bare(text):
        wanted = [vague]  # "And rats?"
    return repeated + [
        replace(ask, scope=carried_over(ask.scope, outline, covered, earlier[-1], looks, repeats=False))
        for ask in wanted
    ]


def _calls(ask: _Ask, looks: Looks) -> Iterator[_Call | AskBack]:
    intent, readable = ask.intent, ask.marks.readable(ask.text)
    has_video = any(look.probe.kind == "video" for look in looks.values())
    if intent in ("objects", "moment") and has_video and _points_to_a_reference(ask, readable, looks):
        intent = "match"

    if intent in _TOOLS:
        yield _Call(_TOOLS[intent], {})
    elif intent in _TOOLS_WITH_TEXT:
        phrase = readable if intent == "describe" else phrase_in(ask.text)
        yield _Call(_TOOLS_WITH_TEXT[intent], {"text": phrase} if phrase else {})
    elif intent == "plates":
        plates = plates_in(re.sub(MARK, " , ", ask.text))
        if not plates and not says("every", ask.text):
            plates = plates_in(re.sub(MARK, " , ", ask.question))
        yield from (_Call("read_plates", {"plate": plate} if plate else {}) for plate in plates or [""])
    elif intent in ("match", "gait"):
        tool, query = (
            match_of(readable, ask.scope, looks)
            if intent == "match"
            else ("match_gait", walk_of(ask.question, ask.marks, looks))
        )
        yield query if isinstance(query, AskBack) else _Call(tool, {"query": query})
    else:
        yield _Call("recognize_scene", {}, "helper", "what is unusual depends on the place")
        named = {"text": phrase} if intent == "event" and (phrase := phrase_in(ask.text)) else {}
        for hazard, tool in HAZARD_TOOLS.items():
            yield _Call(tool, named if hazard == "anomaly" else {}, why="an open question covers every hazard")


def _points_to_a_reference(ask: _Ask, readable: str, looks: Looks) -> bool:
    """True of "did the woman come in?" beside woman.jpg, and not of "is there a car in still.jpg?"."""
    pictures = pictures_meant(readable, ask.scope, looks)
    named = {file for mention in ask.scope.mentions for file in mention.files}
    return bool(pictures) and (named != set(pictures) or ask.intent == "moment")
