"""Real time in a report."""

from collections.abc import Sequence

from analysis.clocks.clock import Clocks
from analysis.records import Run
from analysis.wording import clock

MOST_TIMED = 8


def with_clock_times(run: Run, clocks: Clocks, notes: Sequence[str]) -> Run:
    """Hazards come first among the findings, so they are the last to be left out."""
    timed = [(finding, clocks.known[finding.media]) for finding in run.findings if finding.media in clocks.known]
    cited = sorted(timed[:MOST_TIMED], key=lambda pair: (not pair[0].hazard, pair[1].at(pair[0].start_s).timestamp()))
    lines = dict.fromkeys(
        f"{finding.label} at {known.text(finding.start_s)} ({known.camera}, {clock(finding.start_s)} into the file)"
        for finding, known in cited
    )
    more = [f"and {len(timed) - len(cited)} more"] if len(timed) > len(cited) else []
    told = [f"By the clock: {'; '.join([*lines, *more])}."] if lines else []
    return run.model_copy(update={"answer": " ".join([run.answer, *told, *notes])})
