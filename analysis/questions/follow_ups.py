"""What a question leaves unsaid because an earlier run said it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from analysis.questions.marks import CAMERA, TIME, Mention, Stretch
from analysis.questions.scope import Scope
from analysis.questions.spelled_out import around
from analysis.questions.text import says
from analysis.records import Run
from analysis.request import Looks


def carried_over(scope: Scope, question: str, before: Scope, run: Run, looks: Looks, repeats: bool) -> Scope:
    """`scope` with the files and times that the question points back to. `repeats` is true of "and in the lobby?".

    `question` is an outline. A limit that it names, and that `scope` lacks, was lifted on purpose and stays lifted.
    """
    findings = [finding for finding in run.findings if finding.media in looks]
    findings = [finding for finding in findings if finding.hazard] or findings[:1]
    whens = [kind for kind in ("then", "afterwards", "beforehand") if says(kind, question)]
    when = next(iter(whens), None)
    if repeats and not when and CAMERA not in question and TIME not in question:
        return scope  # "Keep going" or "the other two" asks for more, in words that cannot be placed.

    is_anywhere = says("everywhere", question) or says("loose_place", question)
    if not scope.mentions and not is_anywhere and CAMERA not in question:
        if findings and (when or says("there", question)):
            files = tuple(dict.fromkeys(finding.media for finding in findings))
            scope = replace(scope, mentions=(Mention("there", files, ""),))
        elif repeats or when or says("there", question) or says("continuation", question):
            scope = replace(scope, mentions=before.mentions)
    if scope.stretches or TIME in question or len(whens) > 1 or says("throughout", question):
        return scope

    # Files need not share a clock, so a time carries over only within the file that it was found in.
    named = {file for mention in scope.mentions for file in mention.files}
    if when and findings and named == {finding.media for finding in findings}:
        start_s, end_s = around(findings)
        bounds = {"then": (start_s, end_s), "afterwards": (start_s, None), "beforehand": (0.0, end_s)}[when]
        return replace(scope, stretches=(Stretch(when, *bounds, elastic=True),))
    is_same_time = when == "then" or (repeats and not when and not says("open_ended", question))
    return replace(scope, stretches=before.stretches) if is_same_time else scope


def joined(scopes: Sequence[Scope]) -> Scope:
    """All that an earlier question covered. No limit in one part is no limit."""
    mentions = [scope.mentions for scope in scopes]
    stretches = [scope.stretches for scope in scopes]
    return Scope(
        tuple(dict.fromkeys(chain(*mentions))) if all(mentions) else (),
        tuple(dict.fromkeys(chain(*stretches))) if all(stretches) else (),
    )
