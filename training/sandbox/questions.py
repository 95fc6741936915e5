"""Whole questions: one request or several, with what people put round them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from analysis.request import AskBack, Request
from training.sandbox.asks import TOOLS, Ask
from training.sandbox.cameras import absent
from training.sandbox.cases import REFERENCES, Case, case_for
from training.sandbox.clauses import Scope, lowered, request, scope_in, scoped, topics
from training.sandbox.phrasings import Writer
from training.sandbox.stretches import Said
from training.sandbox.typos import mistyped

WEIGHTS = {
    **{"fire": 9, "violence": 9, "fall": 9, "weapon": 9, "count": 7, "scene": 4, "pose": 4, "pose_violence": 1.5},
    **{"plates": 4, "plate": 6, "person": 6, "vehicle": 6, "gait": 4, "open": 8, "event": 3},
    **{"objects": 1.5, "moment": 1.5, "describe": 1, "browse": 0.5, "zoom": 0.5, "enhance": 0.5},
}
PER_FILE_SHARE = 0.03
HAZARDS = ["fire", "violence", "fall", "weapon"]
TOPICS = [*HAZARDS, *HAZARDS, "count", "plates"]
JOINABLE = [*HAZARDS, *HAZARDS, "count", "count", "scene", "pose", "plates", "plates", "plate", *REFERENCES]


@dataclass(frozen=True)
class Question:
    text: str
    case: Case
    asks: list[Ask] = field(default_factory=list)
    ask_back: AskBack | None = None

    def request(self) -> Request:
        checks = [check for ask in self.asks for check in ask.checks(self.case.looks)]
        return Request(tuple(checks), (self.ask_back,) if self.ask_back else ())


def question(writer: Writer) -> Question:
    if writer.split == "train" and writer.chance(PER_FILE_SHARE):
        return _per_file(writer)
    kinds: dict[Callable[[Writer], Question], float] = {
        one: 66,
        _joined: 13,
        _listed: 4,
        _negated: 8,
        _chat: 6,
        _lacking: 3,
    }
    drawn = writer.rng.choices(list(kinds), list(kinds.values()))[0](writer)
    if drawn.asks and writer.chance(0.2):
        return replace(drawn, text=mistyped(writer.line("frames/context"), writer.rng).replace("{request}", drawn.text))
    return drawn


def one(writer: Writer) -> Question:
    [intent] = writer.rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
    case = case_for([intent], writer)
    scope = scope_in(case, writer)
    line, arguments = request(intent, case, writer)
    if intent == "describe":
        arguments = {"text": line.removeprefix("~").replace(" @", "").rstrip("?.")}
    if intent in (*TOPICS, "open") and scope.place and writer.chance(0.1):  # a picture that has nothing to do with it
        other = case_for(["person"], writer)
        case = replace(case, looks={**{name: other.looks[name] for name in other.references.values()}, **case.looks})
    return Question(scoped(line, scope, writer), case, [Ask(intent, scope.files, scope.when, arguments)])


def _different(choices: list[str], count: int, writer: Writer) -> list[str]:
    """Intents that share no tool."""
    by_tools = {TOOLS[intent]: intent for intent in writer.rng.sample(choices, len(choices))}
    return list(by_tools.values())[:count]


def _joined(writer: Writer) -> Question:
    """Two requests, about one camera or about one each."""
    intents, apart = _different(JOINABLE, 2, writer), writer.chance(0.35)
    case = case_for(intents, writer, least=2 if apart else 1)
    (first, first_arguments), (second, second_arguments) = (request(i, case, writer, plain=True) for i in intents)
    if apart:
        scopes = [scope_in(case, writer, camera, timed=0) for camera in writer.rng.sample(case.cameras, 2)]
        first, second = (scoped(line, scope, writer, True) for line, scope in zip((first, second), scopes, strict=True))
    else:
        scopes = [scope_in(case, writer, timed=0.12)] * 2
    frame = writer.line("frames/join")
    if not apart and (frame.startswith("{a}") and "{B}" not in frame) and writer.chance(0.6):
        second = scoped(second, scopes[0], writer, inside=True)
        text = _filled(frame, first, second)
    elif not apart and not scopes[0].when and writer.chance(0.5):
        text = _filled(frame, scoped(first, scopes[0], writer, inside=True), second)
    else:
        text = _filled(frame, first, second)
        text = text if apart else scoped(f"~{text}", scopes[0], writer)
    given = (first_arguments, second_arguments)
    asks = [Ask(i, scope.files, scope.when, sought) for i, scope, sought in zip(intents, scopes, given, strict=True)]
    return Question(text, case, asks)


def _filled(frame: str, first: str, second: str) -> str:
    """`{A}` and `{B}` are whole sentences; `{a}` lacks its ending, and `{b}` its capital."""
    parts = {"{A}": first, "{a}": first.rstrip("?.!"), "{B}": second, "{b}": lowered(second)}
    for slot, part in parts.items():
        frame = frame.replace(slot, part.replace(" @", ""))
    return frame


def _listed(writer: Writer) -> Question:
    intents = _different(TOPICS, writer.rng.choice([2, 2, 2, 3]), writer)
    case = case_for(intents, writer)
    scope = scope_in(case, writer)
    text = scoped(mistyped(topics(intents, writer), writer.rng), scope, writer)
    return Question(text, case, [Ask(intent, scope.files, scope.when) for intent in intents])


def _negated(writer: Writer) -> Question:
    """One thing is set aside, and another asked for."""
    intent = writer.rng.choice(JOINABLE)
    aside = writer.rng.choice([topic for topic in TOPICS if TOOLS[topic] != TOOLS[intent]])
    case = case_for([intent], writer)
    scope = scope_in(case, writer, timed=0.12)
    line, arguments = request(intent, case, writer, plain=True)
    frame = writer.line("frames/negation").replace("{topic}", writer.expand(f"{{{aside}_topic}}"))
    line = scoped(line, scope, writer, inside=True)
    text = _filled(frame, line, line)
    return Question(text[0].upper() + text[1:], case, [Ask(intent, scope.files, scope.when, arguments)])


def _per_file(writer: Writer) -> Question:
    """A range for each file, as the product itself rewords a question about a time of day."""
    intent = writer.rng.choice([*TOPICS, "open", "person"])
    case = case_for([intent], writer, least=2)
    line, arguments = request(intent, case, writer, plain=True)
    asks: list[Ask] = []
    parts: list[str] = []
    for camera in case.cameras[:3]:
        start_s, end_s = sorted(writer.rng.sample(range(int(case.looks[camera.file].probe.duration_s)), 2))
        when = Said(f" from {start_s} s to {end_s} s", start_s, end_s) if writer.chance(0.85) or not asks else None
        asks.append(Ask(intent, (camera.file,), when, arguments))
        parts.append(f"in {camera.file}{when.words if when else ''}")
    if intent == "open" or len({ask.when for ask in asks}) < len(asks):
        asks, parts = asks[:1], parts[:1]
    return Question(scoped(line, Scope((), phrase=" and ".join(parts)), writer, inside=True), case, asks)


def _chat(writer: Writer) -> Question:
    case = case_for(writer.rng.choice([[], [], [], ["person"]]), writer)
    return Question(mistyped(writer.line("requests/chat"), writer.rng), case)


def _lacking(writer: Writer) -> Question:
    """The case lacks the picture or the camera that the question is about."""
    case = case_for(["moment"], writer)
    if writer.chance(0.45):
        line = ""
        while not any(word in line for word in ("photo", "picture", "image")):
            line, _ = request(writer.rng.choice(["person", "vehicle"]), case, writer)
        ask_back = AskBack.about(
            ", ".join(case.looks), "the case has no picture to match", "Which picture do you mean?"
        )
        return Question(scoped(line, scope_in(case, writer, timed=0), writer), case, ask_back=ask_back)
    place = absent(case.cameras, writer)
    line, _ = request(writer.rng.choice([*TOPICS, "open"]), case, writer)
    ask_back = AskBack.about(place, "no file in this case goes by that name", "Which file do you mean?")
    return Question(scoped(line, Scope((), place, phrase=f"on {place}"), writer), case, ask_back=ask_back)
