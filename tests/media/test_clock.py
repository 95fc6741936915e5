import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tool_runtime.media import clock

steps = st.sampled_from([1 / 60, 1 / 25, 1 / 8, 0.5])
starts = st.floats(0, 50_000)
counts = st.integers(8, 80)


def elapsed(stamps_s):
    times_s = clock.repair(stamps_s, stamps_s, 0.04).times_s
    return times_s - times_s[0]


@given(steps, starts, st.lists(st.booleans(), min_size=4, max_size=60))
def test_missing_stamps_are_filled_at_the_true_rate(step_s, start_s, missing):
    true_s = start_s + step_s * np.arange(len(missing) + 2)
    stamps_s = np.where([*missing[:2], False, False, *missing[2:]], np.nan, true_s)
    assert clock.repair(stamps_s, stamps_s, 0.04).times_s == pytest.approx(true_s, abs=1e-6)


@given(steps, st.lists(st.tuples(st.floats(20, 500), counts), min_size=1, max_size=4))
def test_time_runs_on_when_the_clock_is_set_back(step_s, recordings):
    starts_s = 5000 - np.cumsum([back_s for back_s, _ in recordings])
    stamps_s = np.concatenate([s + step_s * np.arange(n) for s, (_, n) in zip(starts_s, recordings, strict=True)])
    assert elapsed(stamps_s) == pytest.approx(step_s * np.arange(len(stamps_s)), abs=1e-6)


@given(steps, counts, st.sampled_from([-4000.0, 60.0, 40_000.0]), st.data())
def test_one_stray_stamp_makes_no_gap(step_s, count, error_s, data):
    stamps_s = 5000 + step_s * np.arange(count)
    stamps_s[data.draw(st.integers(1, count - 2))] += error_s
    assert elapsed(stamps_s) == pytest.approx(step_s * np.arange(count), abs=1e-6)


@given(steps, counts, counts, st.integers(2, 5000))
def test_a_gap_is_found_with_its_length(step_s, before, after, gap_s):
    times_s = elapsed(np.concatenate([np.arange(before), np.arange(before, before + after) + gap_s / step_s]) * step_s)
    assert clock.gaps(times_s, step_s) == [pytest.approx((before * step_s, before * step_s + gap_s), abs=1e-3)]


def test_a_stream_without_stamps_runs_at_its_nominal_rate():
    assert elapsed(np.full(3, np.nan)) == pytest.approx([0, 0.04, 0.08])
