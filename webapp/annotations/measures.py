"""What a submission says of its draft, kept in a form that the dashboard can add up."""

from collections.abc import Iterator, Sequence

from analysis.coverage import checks_of
from webapp.annotations.desk import Desk
from webapp.annotations.diff import Change, diff
from webapp.annotations.links import follows, leads_of
from webapp.annotations.models import Tally
from webapp.annotations.sheet import Line

Outcome = Tally.Outcome


def sum_up(desk: Desk) -> None:
    item, lines = desk.item, desk.sheet.paths[0]
    changes = diff(desk.draft or [], lines)
    item.verdict = desk.verdict or ""
    item.calls = [_calls(desk, path) for path in desk.sheet.paths]
    item.edited = None if desk.draft is None else any(change.kind != "same" for change in changes)
    item.tallies.all().delete()
    if desk.draft is not None and not item.copy:
        tools = [Tally(item=item, is_lead=False, name=name, outcome=outcome) for name, outcome in _tools(desk, changes)]
        leads = [Tally(item=item, is_lead=True, name=name, outcome=outcome) for name, outcome in _leads(desk)]
        Tally.objects.bulk_create(tools + leads)


def _calls(desk: Desk, lines: Sequence[Line]) -> list[str]:
    """Which tools looked at which files. Two people agree on that even if their order or their times differ."""
    return sorted({f"{step.tool} {check.media}" for step in desk.steps(lines) for check in checks_of(step, desk.looks)})


def _tools(desk: Desk, changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    for change in changes:
        before, after = change.before, change.after
        kept = before and after and before.tool == after.tool
        if before and not kept:
            yield before.tool, Outcome.NEEDLESS
        if after and after.wrong:
            yield after.tool, Outcome.WRONG_RESULT
        elif after:
            yield (
                after.tool,
                Outcome.MISSED if not kept else Outcome.CHANGED if change.kind == "changed" else Outcome.RIGHT,
            )


def _leads(desk: Desk) -> Iterator[tuple[str, str]]:
    """Each kind of lead that the corrected path opens, by whether the correction and the draft followed it."""
    episode, drafted = desk.episode(desk.sheet.paths[0]), desk.steps(desk.draft or [])
    opened = [(step.tool, check) for step in episode.steps for check in leads_of(step, episode)]
    for source, tool in dict.fromkeys((source, check.tool) for source, check in opened):
        checks = [check for opener, check in opened if (opener, check.tool) == (source, tool)]
        wanted, made = (any(follows(step, checks, episode) for step in steps) for steps in (episode.steps, drafted))
        yield f"{source} → {tool}", Outcome.NEEDLESS if not wanted else Outcome.RIGHT if made else Outcome.MISSED
