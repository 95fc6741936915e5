"""The times in a question as whole seconds, so that a prompt can show them and no policy has to do sums."""

import math
import re
import unicodedata
from collections.abc import Sequence

from analysis.questions.cameras import lift_file_names
from analysis.questions.keywords import respell
from analysis.questions.marks import MARK, Marks, Stretch
from analysis.questions.times import lift_times
from analysis.request import Looks
from tool_runtime.results import Finding
from tool_runtime.spans import Span

MARGIN_S = 10.0


def lift_names_and_times(question: str, looks: Looks, marks: Marks) -> str:
    text = lift_file_names(re.sub(MARK, " ", unicodedata.normalize("NFKC", question)), looks, marks)
    return lift_times(respell(re.sub(r"[^\S\n]+", " ", text)), marks)


def times_in(question: str, looks: Looks) -> dict[str, dict[str, Span]]:
    """For each phrase that narrows a search, its span in each video that it begins within."""
    marks = Marks()
    text = lift_names_and_times(question, looks, marks)
    lengths = {name: look.probe.duration_s for name, look in looks.items() if look.probe.kind == "video"}
    return {
        mark.words: {
            name: (math.floor(start_s), math.ceil(end_s))
            for name, length_s in lengths.items()
            for start_s, end_s in [mark.span(length_s)]
            if start_s < length_s
        }
        for mark in marks.within(text)
        if isinstance(mark, Stretch) and (mark.start, mark.end) != (0, None)
    }


def around(findings: Sequence[Finding]) -> Span:
    """What "then" means after these findings."""
    start_s, end_s = min(found.start_s for found in findings), max(found.end_s for found in findings)
    return max(0, math.floor(start_s - MARGIN_S)), math.ceil(end_s + MARGIN_S)
