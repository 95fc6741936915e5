"""What a question leaves unsaid because an earlier run said it."""

from dataclasses import replace

from analysis.questions.marks import Mention, Stretch
from analysis.questions.scope import Scope
from analysis.questions.spelled_out import around
from analysis.questions.text import says
from analysis.records import Run
from analysis.request import Looks


def carried_over(scope: Scope, question: str, before: Scope, run: Run, looks: Looks, repeats: bool) -> Scope:
    """`scope` with the files and times that the question points back to. `repeats` is true of "and in the lobby?"."""
    findings = [finding for finding in run.findings if finding.media in looks]
    findings = [finding for finding in findings if finding.hazard] or findings[:1]
    when = next((kind for kind in ("then", "afterwards", "beforehand") if says(kind, question)), None)

    if not scope.mentions and not says("everywhere", question):
        if findings and (when or says("there", question)):
            files = tuple(dict.fromkeys(finding.media for finding in findings))
            scope = replace(scope, mentions=(Mention("there", files, ""),))
        elif repeats or when or says("there", question) or says("continuation", question):
            scope = replace(scope, mentions=before.mentions)
    if scope.stretches or says("throughout", question):
        return scope

    # Files need not share a clock, so a time carries over only within the file that it was found in.
    named = {file for mention in scope.mentions for file in mention.files}
    if when and findings and named == {finding.media for finding in findings}:
        start_s, end_s = around(findings)
        bounds = {"then": (start_s, end_s), "afterwards": (start_s, None), "beforehand": (0.0, end_s)}[when]
        return replace(scope, stretches=(Stretch(when, *bounds, elastic=True),))
    return replace(scope, stretches=before.stretches) if repeats or when == "then" else scope
