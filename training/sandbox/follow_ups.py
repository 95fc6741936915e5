"""Questions that lean on an earlier run."""

from dataclasses import replace

from analysis.questions.spelled_out import around
from analysis.records import Run
from training.sandbox.asks import TOOLS, Ask
from training.sandbox.clauses import lowered, request, scope_in, scoped
from training.sandbox.phrasings import Writer
from training.sandbox.questions import TOPICS, Question
from training.sandbox.stretches import Said


def follow_up(before: Question, run: Run, writer: Writer) -> Question:
    """`before` has one ask."""
    case, [ask], roll = before.case, before.asks, writer.rng.random()
    others = [camera for camera in case.cameras if camera.file not in ask.files]
    if others and not ask.when and roll < 0.5:
        scope = scope_in(case, writer, writer.rng.choice(others), timed=0)
        text = writer.line("frames/elsewhere").replace("{place}", scope.place).replace("{in_place}", scope.phrase)
        return Question(text, case, [replace(ask, files=scope.files)])
    if roll > 0.92:
        return Question(writer.line("requests/chat"), case)

    intent = writer.rng.choice([topic for topic in TOPICS if TOOLS[topic] != TOOLS[ask.intent]])
    line, _ = request(intent, case, writer, plain=True)
    hazards = [finding for finding in run.findings if finding.hazard]
    files = tuple(dict.fromkeys(finding.media for finding in hazards))
    if len(files) == 1 and hazards[0].end_s and writer.chance(0.6):
        text = scoped(line, replace(scope_in(case, writer, timed=0), phrase=writer.expand("{then}")), writer, True)
        return Question(text, case, [Ask(intent, files, Said("", *around(hazards)))])
    if not hazards and not ask.when and not case.references and writer.chance(0.6):
        text = writer.line("frames/further").replace("{topic}", writer.expand(f"{{{intent}_topic}}"))
        return Question(text.replace("{b}", lowered(line.replace(" @", ""))), case, [Ask(intent, ask.files)])
    scope = scope_in(case, writer, writer.rng.choice(case.cameras))
    return Question(scoped(line, scope, writer), case, [Ask(intent, scope.files, scope.when)])
