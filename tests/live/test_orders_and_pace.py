from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tool_runtime.live.orders import Hours
from tool_runtime.live.pace import Pulse, Strain
from tool_runtime.live.stream import Clock

STAMPS = st.none() | st.floats(-1e6, 1e6) | st.integers(0, 50).map(lambda n: n / 25)


@given(st.lists(st.tuples(STAMPS, STAMPS)))
def test_clock_goes_forward_whatever_the_stamps(stamps: list[tuple[float | None, float | None]]) -> None:
    clock = Clock()
    places = [clock.place(*pair) for pair in stamps]
    assert all(0 <= decode_s <= show_s for decode_s, show_s in places)
    assert all(later[0] - earlier[0] > 0.001 for earlier, later in pairwise(places))


@given(st.times(), st.times(), st.integers(0, 6), st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)))
def test_hours_run_from_a_days_start_until_the_end_comes_round(start, end, day: int, moment: datetime) -> None:
    began = datetime.combine(moment.date() - timedelta(days=(moment.weekday() - day) % 7), start)
    began -= timedelta(days=7 * (began > moment))
    ends = datetime.combine(began.date() + timedelta(days=end <= start), end)
    assert Hours(days=[day], start=start, end=end, zone="UTC").include(moment.replace(tzinfo=UTC)) == (moment < ends)


def test_hours_follow_summer_time() -> None:
    night = Hours(days=range(7), start="22:00", end="06:00", zone="Europe/Berlin")
    assert [night.include(datetime(2026, month, 5, 20, 30, tzinfo=UTC)) for month in (1, 7)] == [False, True]


def test_long_segments_are_not_taken_for_silence() -> None:
    pulse = Pulse(0)
    for now in (1, 11, 21):
        assert not pulse.why_dead(now)
        pulse.beat(now)
    assert pulse.why_dead(60) == "no footage is arriving"


def test_one_burst_does_not_revive_a_dead_camera() -> None:
    pulse = Pulse(0)
    for now in (0, 0.5, 1, 2, 3):
        pulse.beat(now)
    assert pulse.why_dead(10)
    pulse.beat(11)
    pulse.beat(11.1)
    assert pulse.why_dead(12)
    pulse.beat(15)
    assert not pulse.why_dead(15)


def test_strain_shows_at_once_and_is_a_fault_only_if_it_lasts() -> None:
    strain = Strain()
    strain.step(0, 9)
    assert (strain.how(1), strain.has_lasted(1), strain.missed_s) == ("9 s of footage went unjudged", False, 9)
    assert not strain.how(100)
    for now in range(100, 131):
        strain.lag(now, 6)
    assert strain.has_lasted(131)
