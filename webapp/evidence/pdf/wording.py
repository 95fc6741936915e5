"""The report's words. report.typ only lays them out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from analysis.clocks.clock import written
from tool_runtime.results import Unexamined
from webapp.evidence.dossier import Dossier, Exhibit, Question
from webapp.evidence.findings import CaseFinding, Standing
from webapp.evidence.pdf.fonts import Typecase
from webapp.evidence.pictures import key_frame_name
from webapp.evidence.plan import MOST_KEY_FRAMES, Plan
from webapp.incidents.clock import clock_text, span_text
from webapp.incidents.text import runs_leftwards, split_at_leftward

Part = dict[str, Any]

VERDICTS = {
    "incident": "A hazard was found.",
    "clear": "Only of what is named below.",
    "inconclusive": "This is not an all-clear.",
    "answered": "This was not a full check for hazards.",
}
SOURCES = {"agent": "Found by the agent", "tool": "Found by a tool run by hand", "sighting": "Sighting of a subject"}
STANDINGS: tuple[Standing, ...] = get_args(Standing)


@dataclass(frozen=True)
class Wording:
    dossier: Dossier
    plan: Plan
    root: Path
    typecase: Typecase
    redacted: bool

    def document(self, warnings: list[str]) -> Part:
        case = self.dossier
        findings = [self._finding(number, finding) for number, finding in enumerate(case.findings, 1)]
        document = {
            "title": self._name(case.title),
            "plain_title": self.typecase.printable(case.title),
            "id": str(case.case_id),
            "redacted": self.redacted,
            "facts": [
                ("Status", case.status.replace("_", " ").capitalize() + (", on legal hold" if case.legal_hold else "")),
                ("Owner", self._name(case.owner)),
                ("Opened", _utc(case.opened_at)),
                ("Exported", f"{_utc(case.exported_at)} by {self._name(case.exported_by)}"),
            ],
            "redaction": " ".join([*self._redaction(), *map(self._prose, warnings)]),
            "summary": " ".join(self._summary()),
            "remarks": self._name(case.remarks),
            "questions": list(map(self._question, case.questions)),
            "findings": findings,
            "unpictured": sum(not each["picture"] and each["standing"] != "dismissed" for each in findings),
            "most_pictures": MOST_KEY_FRAMES,
            "files": list(map(self._file, case.files)),
            "gaps": [
                *(self._gap(gap, "Any") for gap in case.not_examined),
                *(self._gap(gap, str(n)) for n, q in enumerate(case.questions, 1) for gap in self._own_gaps(q)),
            ],
            "models": list(self._models()),
        }
        return {**document, "has_escapes": self.typecase.has_escapes, "fonts": self.typecase.families}

    def _name(self, text: str | None) -> str:
        """Isolated, so that a right-to-left name does not turn the words and numbers beside it round."""
        lines = self.typecase.printable(text or "").split("\n")
        return "\n".join(f"\u2068{line}\u2069" if runs_leftwards(line) else line for line in lines)

    def _prose(self, text: str) -> str:
        """Our own sentences, which hold the names of files and cameras."""
        parts = split_at_leftward(text, (name for file in self.dossier.files for name in (file.name, file.camera)))
        return "".join(self._name(part) if n % 2 else self.typecase.printable(part) for n, part in enumerate(parts))

    def _redaction(self) -> Iterator[str]:
        if self.redacted:
            background = self.plan.sharp_background
            sharp = [self._name(name) for name in self.plan.subjects]
            sharp += ["what an analyst marked by hand"] if self.plan.shown_by_hand else []
            hidden = "Detected people and vehicles, and whatever moves, are" if background else "Every picture is"
            yield f"{hidden} blurred{', except for ' + ', '.join(sharp) if sharp else ''}."
            if background:
                yield "The background was left sharp, so a motionless person whom the detector missed can be seen."
            yield "Words are not redacted."

    def _summary(self) -> Iterator[str]:
        case = self.dossier
        yield f"The case holds {_count(len(case.files), 'file')} and {_count(len(case.questions), 'question')}."
        yield from (f"Live alert at {_utc(alert.at)}: {self._name(alert.what)}." for alert in case.alerts)
        for noun, is_hazard in (("hazard finding", True), ("other finding", False)):
            counts = Counter(finding.standing for finding in case.findings if bool(finding.hazard) == is_hazard)
            if counts:
                parts = ", ".join(f"{counts[standing]} {standing}" for standing in STANDINGS if counts[standing])
                yield f"{_count(counts.total(), noun)}: {parts}."
        if not any(finding.hazard for finding in case.findings):
            yield "No hazard is listed, which says nothing of what was not asked or not examined."
        if case.not_examined or any(question.not_examined for question in case.questions):
            yield "Some of the footage was not examined; it is listed under that heading."

    def _question(self, question: Question) -> Part:
        own = [(n, f) for n, f in enumerate(self.dossier.findings, 1) if f.run_id == question.id]
        reviewed = {s: [str(n) for n, finding in own if finding.standing == s] for s in STANDINGS}
        caveat = VERDICTS.get(question.verdict or "", "There is no verdict, and nothing is cleared.")
        if question.by_hand and question.verdict != "incident":
            caveat = "One tool was run by hand. This is not an all-clear."
        if question.verdict == "clear" and (hazards := self._hazards_in(question.files)):
            caveat = f"This is not an all-clear: the same footage has hazard finding {', '.join(hazards)}."
        return {
            "question": self._prose(question.question) if question.by_hand else self._name(question.question),
            "outcome": question.verdict or question.state,
            "caveat": caveat,
            "answer": self._prose(question.answer or question.error),
            "findings": " ".join(f"{s.capitalize()}: finding {', '.join(ns)}." for s, ns in reviewed.items() if ns),
            "asked": f"Asked by {self._name(question.asked_by)} at {_utc(question.asked_at)}, "
            f"of {', '.join(map(self._name, question.files)) or 'no readable file'}.",
        }

    def _hazards_in(self, files: list[str]) -> list[str]:
        """The numbers of those that stand, whoever found them."""
        numbered = enumerate(self.dossier.findings, 1)
        return [str(n) for n, f in numbered if f.hazard and f.standing != "dismissed" and f.file in files]

    def _finding(self, number: int, finding: CaseFinding) -> Part:
        probe = next(file.probe for file in self.dossier.files if file.id == finding.file_id)
        scale = (probe.width, probe.height) * 2 if probe else (1, 1, 1, 1)
        picture = key_frame_name(finding.id)
        return {
            "number": number,
            "label": self._name(finding.label + ("" if finding.count is None else f": {finding.count}")),
            "text": self._name(finding.text),
            "hazard": bool(finding.hazard),
            "standing": finding.standing,
            "file": self._name(finding.file),
            "file_id": str(finding.file_id),
            "camera": "" if finding.file.startswith(finding.camera) else self._name(finding.camera),
            "span": span_text(finding.start_s, finding.end_s) if probe and probe.duration_s else "picture",
            "span_s": (finding.start_s, finding.end_s),
            "time": written(finding.start_time) if finding.start_time else "",
            "at": clock_text(finding.at_s) if probe and probe.duration_s else "",
            "history": " ".join(self._history(finding)),
            "note": self._name(finding.note),
            "picture": picture if (self.root / picture).exists() else None,
            "shape": scale[0] / scale[1],
            "boxes": [[edge / side for edge, side in zip(box, scale, strict=True)] for box in finding.boxes],
        }

    def _history(self, finding: CaseFinding) -> Iterator[str]:
        source = SOURCES.get(finding.source) or f"Added by {self._name(finding.added_by)}"
        score = "" if finding.score is None else f", score {finding.score:.2f}"
        yield f"{source}{score}{': ' + self._prose(finding.reason.rstrip('.')) if finding.reason else ''}."
        if finding.retimed_from:
            yield f"Re-timed from {span_text(*finding.retimed_from)}."
        if finding.decided_at:
            yield f"{finding.standing.capitalize()} by {self._name(finding.decided_by)} at {_utc(finding.decided_at)}."
        elif finding.standing == "candidate":
            yield "No one has confirmed this match."

    def _file(self, file: Exhibit) -> Part:
        probe, facts = file.probe, [f"Camera {self._name(file.camera)}."]
        if file.start_time:
            correction = f", corrected by {file.clock_correction_s:+.10g} s" if file.clock_correction_s else ""
            facts.append(f"Starts at {written(file.start_time)} ({file.zone}, {file.clock_source}{correction}).")
        else:
            facts.append("Its start time is not known.")
        if probe:
            length = f"{clock_text(probe.duration_s)} long" if probe.kind == "video" else "A picture"
            facts.append(f"{length}, {probe.width} × {probe.height}, {file.size_bytes:,} bytes.")
        if file.state != "ready":
            facts.append(f"{file.state.capitalize()}{': ' + self._prose(file.cause) if file.cause else ''}.")
        facts.append(f"Added by {self._name(file.uploaded_by)} at {_utc(file.uploaded_at)}.")
        duration_s = probe.duration_s if probe else 0
        gaps = [gap for gap in self.dossier.not_examined if gap.media == file.name]
        return {
            "id": str(file.id),
            "name": self._name(file.name),
            "facts": " ".join(facts),
            "sha256": file.sha256,
            "duration_s": duration_s,
            "ends": [written(file.start_time) if file.start_time else "0:00.0", f"{clock_text(duration_s)} long"],
            "gaps": [(gap.start_s, gap.end_s) for gap in gaps if gap.what == "everything"],
        }

    def _own_gaps(self, question: Question) -> list[Unexamined]:
        return [gap for gap in question.not_examined if gap not in self.dossier.not_examined]

    def _gap(self, gap: Unexamined, question: str) -> list[str]:
        span = span_text(gap.start_s, gap.end_s) if gap.end_s else "all"
        return [self._name(gap.media), span, self._prose(f"{gap.what[:1].upper()}{gap.what[1:]}: {gap.why}"), question]

    def _models(self) -> Iterator[list[str]]:
        users: dict[tuple[str, str], list[str]] = {}
        for number, question in enumerate(self.dossier.questions, 1):
            for pair in [*([("policy", question.policy)] if question.policy else []), *question.models]:
                users.setdefault(pair, []).append(str(number))
        yield from ([self._prose(role), self._prose(model), ", ".join(ns)] for (role, model), ns in users.items())


def _utc(moment: datetime) -> str:
    return written(moment.astimezone(UTC))


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
