"""Questions are read against file names. For that reading, a file also carries the name of its camera."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from analysis.questions.text import EDGE, fold, rewrite
from analysis.records import Run
from analysis.request import AskBack, Looks, Request


@dataclass(frozen=True)
class Aliases:
    of: Mapping[str, str]
    """By file name, for the videos whose names do not already say their camera."""

    @classmethod
    def among(cls, looks: Looks, cameras: Mapping[str, str]) -> "Aliases":
        labels = {name: " ".join(re.findall(r"[^\W_]+", cameras.get(name, ""))) for name in looks}
        return cls(
            {
                name: f"{label} {name}"
                for name, label in labels.items()
                if looks[name].probe.kind == "video"
                and not set(fold(label).split()) <= set(re.findall(r"[^\W_]+", fold(name)))
                and f"{label} {name}" not in looks
            }
        )

    def looks(self, looks: Looks) -> Looks:
        return {self.of.get(name, name): look for name, look in looks.items()}

    def question(self, question: str) -> str:
        if not self.of:
            return question
        folded = {fold(name): alias for name, alias in self.of.items()}
        names = "|".join(map(re.escape, sorted(folded, key=len, reverse=True)))
        return rewrite(re.compile(rf"{EDGE}(?<![_-])(?:{names}){EDGE}"), question, lambda match, _: folded[match[0]])

    def run(self, run: Run, question: str) -> Run:
        findings = [each.model_copy(update={"media": self.of.get(each.media, each.media)}) for each in run.findings]
        return run.model_copy(update={"question": self.question(question), "findings": findings})

    def undone(self, request: Request) -> Request:
        names = {alias: name for name, alias in self.of.items()}

        def plain(text: str) -> str:
            for alias in sorted(names, key=len, reverse=True):
                text = text.replace(alias, names[alias])
            return text

        checks = [
            replace(
                check,
                media=names.get(check.media, check.media),
                arguments={key: names.get(value, value) for key, value in check.arguments.items()},
            )
            for check in request.checks
        ]
        ask_backs = [
            AskBack(plain(each.question), each.gap.model_copy(update={"media": plain(each.gap.media)}))
            for each in request.ask_backs
        ]
        return replace(request, checks=tuple(checks), ask_backs=tuple(ask_backs))
