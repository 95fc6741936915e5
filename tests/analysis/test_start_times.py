from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.clocks.stamps import camera_in, starts_in
from analysis.clocks.start import start_of

PARIS = ZoneInfo("Europe/Paris")


@pytest.mark.parametrize(
    ("path", "camera", "starts"),
    [
        ("gate_20260303_221005.mp4", "gate", ["2026-03-03T22:10:05"]),
        ("NVR_ch1_main_20260303221005_20260303231005.dav", "NVR_ch1_main", ["2026-03-03T22:10:05"]),
        ("ch01_2026-03-04_22-10-05.mp4", "ch01", ["2026-03-04T22:10:05"]),
        ("Front door 2026-03-03 at 10.10.05 PM.mov", "Front door", ["2026-03-03T22:10:05"]),
        ("PXL_20260303_221005123.mp4", "PXL", ["2026-03-03T22:10:05"]),
        ("yard-20260303T221005Z.mkv", "yard", ["2026-03-03T22:10:05+00:00"]),
        ("yard 2026-03-03T22:10:05+05:30.mkv", "yard", ["2026-03-03T22:10:05+05:30"]),
        ("yard_20260303_2210-2310.mp4", "yard 2310", ["2026-03-03T22:10:00"]),
        ("大门2026年3月3日22时10分05秒.mp4", "大门", ["2026-03-03T22:10:05"]),
        ("export/Car park/2026-03-03/22-10-05.mp4", "Car park", ["2026-03-03T22:10:05"]),
        ("till 25-03-2026 22.10.mp4", "till", ["2026-03-25T22:10:00"]),
        ("till 4 Mar 2026 22-10.mp4", "till", ["2026-03-04T22:10:00"]),
        ("till_03-04-2026_22-10-05.mp4", "till", ["2026-03-04T22:10:05", "2026-04-03T22:10:05"]),
        ("till_260325_221005.mp4", "till", ["2025-03-26T22:10:05", "2026-03-25T22:10:05"]),
        ("gate_20261303_221005.mp4", "gate_20261303_221005", []),
        ("gate_2026-03-03.mp4", "gate_2026-03-03", []),
        ("RoadAccidents336_1920x1080.mp4", "RoadAccidents336_1920x1080", []),
    ],
)
def test_name_gives_the_camera_and_every_start_it_could_mean(path: str, camera: str, starts: list[str]) -> None:
    assert (camera_in(path), [start.isoformat() for start in starts_in(path)]) == (camera, starts)


@pytest.mark.parametrize(
    ("name", "created", "wanted"),
    [
        ("gate_20260303_221005.mp4", None, "2026-03-03T22:10:05+01:00"),
        ("gate.mp4", "2026-03-03T21:10:05Z", "2026-03-03T22:10:05+01:00"),
        ("gate_20260303_221005.mp4", "2026-03-03T21:11:05Z", "2026-03-03T22:10:05+01:00"),
        ("gate_20260303_221005.mp4", "2026-03-03T22:10:05Z", "2026-03-03T22:10:05+01:00"),
        ("gate_03-04-2026_22-10-05.mp4", "2026-04-03T20:10:05Z", "2026-04-03T22:10:05+02:00"),
    ],
)
def test_start_is_taken_where_nothing_disagrees(name: str, created: str | None, wanted: str) -> None:
    start = start_of(name, datetime.fromisoformat(created) if created else None, 60, PARIS)
    assert (start.doubt, [choice.start for choice in start.choices]) == ("", [datetime.fromisoformat(wanted)])


@pytest.mark.parametrize(
    ("name", "created", "zone", "doubt", "choices"),
    [
        ("gate_03-04-2026_22-10-05.mp4", None, PARIS, "more than one way", 2),
        ("gate_20260303_221005.mp4", "2026-03-09T10:00:00Z", PARIS, "different times", 2),
        ("gate_20261025_023000.mp4", None, PARIS, "came twice", 2),
        ("gate_20260329_023000.mp4", None, PARIS, "never came", 1),
        ("gate_20260303_221005.mp4", None, None, "which time zone", 1),
        ("gate-1772572205.mp4", None, PARIS, "the number in its name", 1),
    ],
)
def test_doubtful_start_is_asked_about(
    name: str, created: str | None, zone: ZoneInfo | None, doubt: str, choices: int
) -> None:
    start = start_of(name, datetime.fromisoformat(created) if created else None, 60, zone)
    assert doubt in start.doubt
    assert len(start.choices) == choices


@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2050, 1, 1)),
    st.sampled_from(["%Y%m%d%H%M%S", "%d-%m-%Y_%H.%M.%S", "%m.%d.%y %I-%M-%S %p", "%d%m%Y_%H%M%S", "%y%m%d-%H%M%S"]),
    st.sampled_from(["cam", "ch01", "Camera 12"]),
)
def test_true_start_is_always_among_the_readings(moment: datetime, form: str, camera: str) -> None:
    assert moment.replace(microsecond=0) in starts_in(f"{camera}_{moment.strftime(form)}.mp4")
