from hypothesis import given
from hypothesis import strategies as st

from tool_runtime.spans import merge, overlap, subtract

spans = st.tuples(st.integers(0, 30), st.integers(1, 10)).map(lambda pair: (pair[0], sum(pair)))


def seconds(many):
    return {second for start_s, end_s in many for second in range(start_s, end_s)}


@given(st.lists(spans))
def test_merging_covers_the_same_seconds_with_spans_that_do_not_touch(many):
    merged = merge(many)
    assert seconds(merged) == seconds(many)
    assert len(merged) == len({second for second in seconds(many) if second - 1 not in seconds(many)})


@given(spans, st.lists(spans))
def test_subtracting_leaves_exactly_the_uncovered_seconds(span, holes):
    assert seconds(subtract(span, holes)) == seconds([span]) - seconds(holes)


@given(spans, spans)
def test_spans_overlap_only_where_they_share_a_second(a, b):
    assert seconds(filter(None, [overlap(a, b)])) == seconds([a]) & seconds([b])


def test_a_picture_is_covered_by_its_own_instant():
    assert subtract((0, 0), []) == [(0, 0)]
    assert subtract((0, 0), [(0, 0)]) == []
