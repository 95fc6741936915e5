"""The words for one request, with its camera and time."""

import re
from dataclasses import dataclass, replace

from training.sandbox.cameras import Camera, named, somewhere
from training.sandbox.cases import REFERENCES, Case
from training.sandbox.phrasings import Writer, words
from training.sandbox.stretches import Said, stretch
from training.sandbox.typos import mistyped

_ENDING = re.compile(r"[?.!]*$")


@dataclass(frozen=True)
class Scope:
    files: tuple[str, ...]
    place: str = ""
    """Words to follow "in", if the question has any."""
    when: Said | None = None
    phrase: str = ""
    """The place with its preposition."""

    @property
    def words(self) -> str:
        return " ".join(filter(None, [self.phrase, self.when.words if self.when else ""]))


def scope_in(case: Case, writer: Writer, only: Camera | None = None, timed: float = 0.24) -> Scope:
    seen, roll = case.cameras, writer.rng.random()
    place = phrase = ""
    if only or roll < (0.7 if len(seen) > 1 else 0.3 if seen[0].places or seen[0].number else 0.08):
        seen = [only or writer.rng.choice(seen)]
        place = named(seen[0], writer)
    elif len(seen) > 2 and roll < 0.77:
        seen = writer.rng.sample(seen, 2)
        place = writer.expand(" (and|or) ").join(named(camera, writer) for camera in seen)
    elif len(seen) > 1 and roll > 0.965:
        left_out = writer.rng.choice(seen)
        seen = [camera for camera in seen if camera != left_out]
        phrase = f"{writer.expand('{all_but}')} {named(left_out, writer)}"
    elif len(seen) > 1 and roll > 0.9:
        phrase = writer.expand("{everywhere}")
    elif len(seen) == 1 and roll > 0.75:
        is_video = case.looks[seen[0].file].probe.duration_s
        phrase = writer.expand("{in_the_video}" if is_video else "{in_the_picture}")
        if writer.chance(0.4):  # with one file, a place that names no camera is somewhere in its view
            phrase = writer.expand("{spot}") if seen[0].places else f"in {somewhere(writer)}"
    if place:
        phrase = f"{writer.expand('(in|in|in|at|on)' if place.startswith('the') else '(in|on)')} {place}"
    if (place or not phrase) and writer.chance(0.04):
        phrase = f"{writer.expand('{spot}')} {phrase}".strip()
    files = tuple(name for name in case.looks if any(camera.file == name for camera in seen))
    shortest_s = min(case.looks[file].probe.duration_s for file in files)
    return Scope(files, place, stretch(shortest_s, writer) if shortest_s and writer.chance(timed) else None, phrase)


def request(intent: str, case: Case, writer: Writer, plain: bool = False) -> tuple[str, dict[str, str]]:
    """A sentence or a few, and the arguments that they give. A `plain` one is a single sentence that takes a scope."""
    while True:
        line = topics([intent], writer) if f"{intent}_topic" in words() and writer.chance(0.14) else ""
        line = line or writer.line(f"requests/{intent}")
        if not (plain and re.search(r"^~|[.?!] |\{here", line)):
            return bound(mistyped(line, writer.rng), intent, case, writer)


def topics(intents: list[str], writer: Writer) -> str:
    """A frame such as "Check for fire and falls"."""
    *rest, last = (writer.expand(f"{{{intent}_topic}}") for intent in intents)
    listed = writer.expand(" (and|or|and|or|and for|plus|as well as|&) ").join(filter(None, [", ".join(rest), last]))
    return writer.line("frames/topic").replace("{topic}", listed)


def bound(line: str, intent: str, case: Case, writer: Writer) -> tuple[str, dict[str, str]]:
    arguments: dict[str, str] = {}
    if intent in REFERENCES:
        file = case.references.get(intent)
        general = "{the_walk}" if intent == "gait" else "{the_photo}"
        if intent == "gait" and case.walk:
            general = named(case.walk, writer)
        line = line.replace("{ref}", file if file and writer.chance(0.4) else writer.expand(general))
        arguments = {"query": file} if file else {}
    for slot in ("plate", "part"):
        if f"{{{slot}}}" in line:
            typed = writer.expand(f"{{{slot}_form}}")
            arguments["plate"] = re.sub("[ -]", "", typed)
            line = line.replace(f"{{{slot}}}", typed)
    if sought := re.search(r"\[(.*)\]", line):
        arguments["text"] = sought[1]
    return re.sub(r"[\[\]]", "", line), arguments


def scoped(line: str, scope: Scope, writer: Writer, inside: bool = False) -> str:
    """The line with its camera and time: within the sentence, before it, or in a sentence of their own."""
    detached, line = line.startswith("~"), line.removeprefix("~")
    if "{here}" in line:
        line = line.replace("{here}", scope.place or writer.expand("{no_place}"))
        scope = replace(scope, place="", phrase="") if scope.place else scope
    bare, roll = line.replace(" @", ""), writer.rng.random()
    if not scope.words:
        return bare
    if inside or (not detached and roll < 0.74):
        said = scope.words
        if scope.when and scope.phrase and writer.chance(0.2):
            said = f"{scope.when.words} {scope.phrase}"
        return line.replace("@", said) if "@" in line else _ENDING.sub(lambda end: f" {said}{end[0]}", line, count=1)
    if not detached and roll < 0.82 and not re.search(r"[.?!] ", line):
        return f"{scope.words[0].upper()}{scope.words[1:]}, {lowered(bare)}"
    when = scope.when.words if scope.when else ""
    if scope.place and writer.chance(0.6):
        head = writer.line("frames/place").replace("{place}", f"{scope.place} {when}".strip())
        return head.replace("{request}", bare)
    return writer.expand("{scope_apart}").replace("<", scope.words).replace(">", bare)


def lowered(sentence: str) -> str:
    return sentence if re.match(r"I\b|[A-Z]{2}", sentence) else sentence[0].lower() + sentence[1:]
