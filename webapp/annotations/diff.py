"""A corrected path against its draft."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal

from webapp.annotations.links import MENTION
from webapp.annotations.sheet import Line

Kind = Literal["same", "reworded", "changed", "moved", "added", "removed"]


@dataclass(frozen=True)
class Change:
    kind: Kind
    before: Line | None
    after: Line | None
    was: int | None
    number: int | None
    """The step's numbers in the draft and in the correction."""


def diff(draft: Sequence[Line], lines: Sequence[Line]) -> list[Change]:
    """A mention such as "step 2" that was only renumbered is no change."""
    changes = []
    for was, number in _pairs(draft, lines):
        before, after = draft[was - 1] if was else None, lines[number - 1] if number else None
        changes.append(Change(_kind(before, after), before, after, was, number))
    for added in [change for change in changes if change.kind == "added" and change.after]:
        for gone in changes:
            if gone.kind == "removed" and gone.before and added.after and _call(gone.before) == _call(added.after):
                changes[changes.index(added)] = replace(added, kind="moved", before=gone.before, was=gone.was)
                changes.remove(gone)
                break
    return changes


def _pairs(draft: Sequence[Line], lines: Sequence[Line]) -> Iterator[tuple[int | None, int | None]]:
    """Numbers from 1. A draft's step pairs with a different call only if neither call is found on the other side."""
    old, new = list(map(_call, draft)), list(map(_call, lines))
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for was, number in zip_longest(range(start + 1, end + 1), range(new_start + 1, new_end + 1)):
            if tag == "replace" and was and number and (old[was - 1] in new or new[number - 1] in old):
                yield from ((was, None), (None, number))
            else:
                yield was, number


def _kind(before: Line | None, after: Line | None) -> Kind:
    if not before or not after:
        return "added" if after else "removed"
    if _call(before) != _call(after):
        return "changed"
    return "same" if MENTION.sub("step", before.thought) == MENTION.sub("step", after.thought) else "reworded"


def _call(line: Line) -> str:
    given = {name: float(value) if isinstance(value, int) else value for name, value in line.input.items()}
    return MENTION.sub("step", json.dumps([line.tool, given], sort_keys=True))
