"""The diff and the measure of agreement."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.annotations.dashboard import kappa
from webapp.annotations.diff import diff
from webapp.annotations.sheet import Line


@pytest.fixture(autouse=True)
def _services() -> None:
    """None are needed."""


def lines(tools: str) -> list[Line]:
    return [Line(thought="", tool=tool, input={}, observation=0) for tool in tools]


@pytest.mark.parametrize(
    ("draft", "now", "kinds"),
    [
        ("ab", "abc", ["same", "same", "added"]),
        ("abc", "axc", ["same", "changed", "same"]),
        ("abc", "bca", ["same", "same", "moved"]),
        ("abc", "ac", ["same", "removed", "same"]),
    ],
)
def test_diff_names_each_change(draft: str, now: str, kinds: list[str]) -> None:
    assert [change.kind for change in diff(lines(draft), lines(now))] == kinds


@given(st.text("abcde", max_size=8), st.text("abcde", max_size=8))
def test_diff_accounts_for_every_step_of_both_sides_once(draft: str, now: str) -> None:
    changes = diff(lines(draft), lines(now))
    assert sorted(change.was for change in changes if change.was) == list(range(1, len(draft) + 1))
    assert [change.number for change in changes if change.number] == list(range(1, len(now) + 1))
    assert all(change.kind == "same" for change in changes) == (draft == now)


def test_renumbered_mention_is_no_change() -> None:
    before = Line(thought="Step 1 saw it.", tool="a", input={"scene": "step 1", "end_s": 5.0}, observation=0)
    after = Line(thought="Step 2 saw it.", tool="a", input={"scene": "step 2", "end_s": 5}, observation=0)
    assert diff([before], [after])[0].kind == "same"


def test_kappa_discounts_chance() -> None:
    table = [("a", "a")] * 20 + [("a", "b")] * 5 + [("b", "a")] * 10 + [("b", "b")] * 15
    assert kappa(table) == pytest.approx(0.4)
    assert (kappa([]), kappa([("a", "a")] * 3)) == (None, None)
