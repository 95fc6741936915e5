"""Times of day in questions. The questions are model-written."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.clocks.asking import Reading, read
from analysis.clocks.clock import Clock, Clocks
from analysis.clocks.phrases import phrases_in
from analysis.clocks.windows import Recordings, windows_of
from analysis.questions.understand import understand
from analysis.records import Run
from tool_runtime.results import FirstLook, Probe

PARIS = ZoneInfo("Europe/Paris")
Files = dict[str, tuple[str | None, float]]
EVENING: Files = {"gate.mp4": ("2026-03-03T22:05+01:00", 600), "yard.mp4": ("2026-03-03T22:09:30+01:00", 900)}
MIDNIGHT: Files = {"gate.mp4": ("2026-03-03T23:55+01:00", 240), "yard.mp4": ("2026-03-03T23:58+01:00", 280)}
CLOCKS_GO_BACK: Files = {"gate.mp4": ("2026-10-25T01:50+02:00", 3 * 3600)}
CLOCKS_GO_ON: Files = {"gate.mp4": ("2026-03-29T01:50+01:00", 3600)}
TWO_NIGHTS: Files = {"gate.mp4": ("2026-03-03T22:05+01:00", 600), "yard.mp4": ("2026-03-04T22:05+01:00", 600)}
AN_HOUR: Files = {"gate.mp4": ("2026-03-03T22:00+01:00", 3600)}


def looks_of(files: Files) -> dict[str, FirstLook]:
    return {
        name: FirstLook(media=name, probe=Probe(kind="video", duration_s=length_s, width=64, height=64, frames=9))
        for name, (_, length_s) in files.items()
    }


def ask(question: str, files: Files, earlier: str = "", cameras: dict[str, str] | None = None) -> Reading:
    cameras = cameras or {name: name.partition(".")[0] for name in files}
    known = {name: Clock(cameras[name], PARIS, datetime.fromisoformat(at)) for name, (at, _) in files.items() if at}
    before = [Run(question=earlier, policy="", verdict="clear", answer="")] if earlier else []
    return read(question, looks_of(files), before, Clocks(known, cameras))


def spans(reading: Reading) -> set[tuple[str, tuple[float, float] | None]]:
    return {(check.media.removesuffix(".mp4"), check.span) for check in reading.request.checks}


def asked_back(reading: Reading) -> str:
    return " ".join(each.question for each in reading.request.ask_backs)


@pytest.mark.parametrize(
    ("words", "files", "wanted"),
    [
        ("after 22:10", EVENING, {("gate", (300, 600)), ("yard", (30, 900))}),
        ("after 10:10 pm", EVENING, {("gate", (300, 600)), ("yard", (30, 900))}),
        ("after 21:10 UTC", EVENING, {("gate", (300, 600)), ("yard", (30, 900))}),
        ("after 22h10", EVENING, {("gate", (300, 600)), ("yard", (30, 900))}),
        ("after 22:20", EVENING, {("yard", (630, 900))}),
        ("after 21:00", EVENING, {("gate", None), ("yard", None)}),
        ("before 22:07:30", EVENING, {("gate", (0, 150))}),
        ("at 22:12", EVENING, {("gate", (390, 510)), ("yard", (120, 240))}),
        ("in the yard after 22:10", EVENING, {("yard", (30, 900))}),
        ("between 22:10 and 22:11", EVENING, {("gate", (300, 360)), ("yard", (30, 90))}),
        ("after 22:10 but before 22:11", EVENING, {("gate", (300, 360)), ("yard", (30, 90))}),
        ("from 22:10 for 2 minutes", EVENING, {("gate", (300, 420)), ("yard", (30, 150))}),
        ("from 10:10 to 10:11 pm", EVENING, {("gate", (300, 360)), ("yard", (30, 90))}),
        ("no later than 22:10", EVENING, {("gate", None), ("yard", None)}),
        ("between the alarm and 10:10 pm", AN_HOUR, {("gate", (0, 3600))}),
        ("after 1:30", EVENING, {("gate", (90, 600)), ("yard", (90, 900))}),
        ("between 23:57 and 00:01", MIDNIGHT, {("gate", (120, 240)), ("yard", (0, 180))}),
        ("after midnight", MIDNIGHT, {("yard", (120, 280))}),
        ("before 12:01 am", MIDNIGHT, {("gate", None), ("yard", (0, 180))}),
        ("after 3:10 am", CLOCKS_GO_BACK, {("gate", (8400, 10800))}),
        ("after 02:30 CET", CLOCKS_GO_BACK, {("gate", (6000, 10800))}),
        ("after 02:30 +02:00", CLOCKS_GO_BACK, {("gate", (2400, 10800))}),
        ("after 3:10 am", CLOCKS_GO_ON, {("gate", (1200, 3600))}),
        ("at 22:10:00 on 4 March", TWO_NIGHTS, {("yard", (295, 305))}),
        ("on Tuesday at 22:10:00", TWO_NIGHTS, {("gate", (295, 305))}),
        ("on Wednesday at 22:10:00 on 4 March", TWO_NIGHTS, {("yard", (295, 305))}),
        ("on 2026-03-04", TWO_NIGHTS, {("yard", None)}),
        ("after 22:10:00", AN_HOUR, {("gate", (600, 3600))}),
        ("after 22 min 10 s", AN_HOUR, {("gate", (1330, 3600))}),
        ("after the 22:10 mark", AN_HOUR, {("gate", (1330, 3600))}),
    ],
)
def test_time_is_placed_in_each_files_own_seconds(words: str, files: Files, wanted: set[object]) -> None:
    reading = ask(f"Was there a fire {words}?", files)
    assert (spans(reading), asked_back(reading)) == (wanted, "")


@pytest.mark.parametrize(
    ("words", "files", "question", "checked"),
    [
        ("after 22:10", AN_HOUR, '"after 10:10 pm" for the one, or "after 22 min 10 s"', {("gate", (600, 3600))}),
        (
            "when he ran into the shop at 22:10",
            AN_HOUR,
            "a time of day",
            {("gate", (570, 690)), ("gate", (1325, 1335))},
        ),
        ("after 2:30 am", CLOCKS_GO_BACK, "02:30:00 CEST on 25 Oct 2026 or", {("gate", (2400, 10800))}),
        ("at 2:30 am", CLOCKS_GO_ON, "No footage matches", set()),
        ("at 22:10", TWO_NIGHTS, "on 3 Mar 2026 or", {("gate", (270, 390)), ("yard", (270, 390))}),
        ("after 23:00", EVENING, "No footage matches", set()),
        ("after 22:10 on 5 March", EVENING, "No footage matches", set()),
        ("between 22:20 and 22:40", EVENING, "no footage from 22:24:30 to 22:40:00", {("yard", (630, 900))}),
        ("at the gate or in the yard after 22:20", EVENING, "gate has no footage", {("yard", (630, 900))}),
        (
            "after 22:20",
            EVENING | {"till.mp4": (None, 60)},
            "give till.mp4 a start",
            {("yard", (630, 900)), ("till", None)},
        ),
    ],
)
def test_doubt_is_asked_back_and_every_meaning_checked(
    words: str, files: Files, question: str, checked: object
) -> None:
    reading = ask(f"Was there a fire {words}?", files)
    assert question in asked_back(reading)
    assert spans(reading) == checked


@pytest.mark.parametrize(
    "question",
    [
        "The alarm went off at 22:10. Was there a fire?",
        "Was there a fire at 22:10 and after?",
        "Was there a fire, except between 22:10 and 22:12?",
        "Was there a fire at half past ten pm?",
        "May 2 people have started a fire?",
    ],
)
def test_time_that_does_not_plainly_confine_the_question_narrows_nothing(question: str) -> None:
    assert spans(ask(question, EVENING)) == {("gate", None), ("yard", None)}


def test_date_apart_from_its_time_still_chooses_the_day() -> None:
    assert spans(ask("On 4 March, was there a fire after 22:10?", TWO_NIGHTS)) == {("yard", (300, 600))}


def test_time_in_a_files_name_is_no_time() -> None:
    files = {"gate 22:10.mp4": EVENING["gate.mp4"], "yard.mp4": EVENING["yard.mp4"]}
    assert spans(ask("Is there a fire in gate 22:10.mp4?", files)) == {("gate 22:10", None)}


def test_each_request_keeps_its_own_time() -> None:
    reading = ask("Was there a fire at the gate before 22:06, and did anyone fall in the yard after 22:20?", EVENING)
    checks = {(check.tool, check.media, check.span) for check in reading.request.checks}
    assert checks == {("detect_fire_smoke", "gate.mp4", (0, 60)), ("detect_fall", "yard.mp4", (630, 900))}


def test_follow_up_keeps_the_time_of_day_on_another_camera() -> None:
    reading = ask("And in the yard?", EVENING, earlier="Was there a fire at the gate after 22:10?")
    assert spans(reading) == {("yard", (30, 900))}
    assert "in yard.mp4 from 30 s to 900 s" in reading.question


def test_policy_is_asked_in_offsets_that_mean_the_same() -> None:
    reading = ask("Was there a fire after 22:20?", EVENING)
    assert reading.question == "Was there a fire in yard.mp4 from 630 s to 900 s?"
    assert understand(reading.question, looks_of(EVENING)).checks == reading.request.checks


def test_camera_is_found_by_its_name_whatever_its_files_are_called() -> None:
    files = {"0001.mp4": EVENING["gate.mp4"], "0002.mp4": EVENING["yard.mp4"]}
    cameras = {"0001.mp4": "North gate", "0002.mp4": "Car park"}
    reading = ask("Is there a fire in the parking lot?", files, cameras=cameras)
    assert (spans(reading), "0002.mp4" in reading.question) == ({("0002", None)}, True)
    assert spans(ask("Is there a fire in 0001.mp4?", files, cameras=cameras)) == {("0001", None)}


@given(
    st.sampled_from(["2026-03-29T00:00Z", "2026-10-25T00:00Z", "2026-12-31T22:00Z", "2026-10-03T15:00Z"]),
    st.sampled_from(["Europe/Paris", "Australia/Lord_Howe", "America/St_Johns"]),
    st.integers(-3600, 3600),
    st.integers(0, 7000),
)
def test_time_that_a_report_gives_leads_back_to_its_second(night: str, zone: str, shift_s: int, at_s: int) -> None:
    clock = Clock("gate", ZoneInfo(zone), datetime.fromisoformat(night) + timedelta(seconds=shift_s))
    recordings = Recordings({"gate": clock}, {"gate": 7200})
    (phrase,) = phrases_in(f"after {clock.at(at_s):%H:%M:%S}", [], [])
    assert {"gate": (at_s, 7200)} in [recordings.seconds_in(window) for window in windows_of(phrase, recordings)]
