"""Cameras and clocks, from upload to report."""

import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tests.webapp.people import Person, work
from webapp.casework import clocks
from webapp.casework.clocks import clock_of
from webapp.incidents.models import Case, File


def upload(person: Person, case: Case, name: str, content: bytes, **origin: str) -> File:
    made = person.send(f"/cases/{case.pk}/files", name=name, size_bytes=len(content), **origin)
    file = File.objects.get(pk=made.json()["id"])
    person.chunk(file, 0, content)
    work()
    return File.objects.get(pk=file.pk)


def set_clock(person: Person, file: File, start: str | None, **more: object) -> Any:
    return person.send(f"/files/{file.pk}/clock", **{"camera": "Gate", "start": start, "zone": "Europe/Paris", **more})


def start_of(file: File) -> str | None:
    clock = clock_of(File.objects.get(pk=file.pk))
    return clock and clock.text(0)


def test_folder_names_the_camera_and_metadata_gives_the_start(
    analyst: Person, case: Case, calm: bytes, clips: Path, tmp_path: Path
) -> None:
    tagged = tmp_path / "tagged.mp4"
    tag = ["-metadata", "creation_time=2026-07-01T20:10:00Z"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", clips / "calm.mp4", "-c", "copy", *tag, tagged], check=True)
    upload(analyst, case, "0001.mp4", tagged.read_bytes(), folder="export/Car park", zone="Europe/Paris")
    upload(analyst, case, "no clock.mp4", calm)
    (clip,) = analyst.get(f"/api/cases/{case.pk}/timeline").json()
    assert (clip["camera"], clip["start"], clip["duration_s"]) == ("Car park", 1782936600, 3)
    assert b"22:10:00 CEST on 1 Jul 2026" in analyst.get(case.get_absolute_url()).content


def test_ambiguous_date_is_asked_about_and_one_answer_serves_the_camera(
    analyst: Person, case: Case, calm: bytes
) -> None:
    names = ("gate_03-04-2026_22-10-00.mp4", "gate_05-04-2026_08-00-00.mp4", "yard_03-04-2026_22-10-00.mp4")
    files = [upload(analyst, case, name, calm, zone="Europe/Paris") for name in names]
    assert [start_of(file) for file in files] == [None] * 3
    march, april = analyst.get(f"/api/files/{files[0].pk}/clock").json()["choices"]
    assert march["start"].startswith("2026-03-04")
    assert set_clock(analyst, files[0], april["start"], correction_s=-30, whole_camera=True).json()["source"] == "name"
    assert [start_of(file) for file in files] == ["22:09:30 CEST on 3 Apr 2026", "07:59:30 CEST on 5 Apr 2026", None]


def test_zone_given_later_keeps_the_digits_of_a_name(analyst: Person, case: Case, calm: bytes) -> None:
    first, second = (upload(analyst, case, f"gate_20260303_22{minute}00.mp4", calm) for minute in (10, 20))
    assert start_of(second) is None
    for zone, shown in (("Europe/Paris", "CET"), ("Asia/Tokyo", "JST")):
        set_clock(analyst, first, "2026-03-03T22:10:00", zone=zone, whole_camera=True)
        assert start_of(second) == f"22:20:00 {shown} on 3 Mar 2026"


def test_clock_that_cannot_be_is_refused_with_its_cause(analyst: Person, case: Case) -> None:
    file = analyst.begin(case, "gate.mp4", 10)
    for start, more, cause in (
        ("2026-10-25 02:30", {}, "Write 2026-10-25 02:30:00+02:00 or 2026-10-25 02:30:00+01:00"),
        ("2026-03-29 02:30", {}, "never came"),
        ("03/04/2026 22:10", {}, "valid datetime"),
        ("0001-01-01 00:00", {}, "between 1970"),
        (None, {"zone": "../etc"}, "not a time zone"),
        (None, {"camera": " \a "}, "needs a name"),
        (None, {"correction_s": 1e18}, "40 years"),
    ):
        response = set_clock(analyst, file, start, **more)
        assert (response.status_code, cause in response.content.decode()) == (422, True), cause
    assert start_of(file) is None


def test_question_by_the_clock_is_answered_by_the_clock(analyst: Person, case: Case, calm: bytes) -> None:
    upload(analyst, case, "gate_20260303_220000.mp4", calm, zone="Europe/Paris")
    yard = upload(analyst, case, "0001.mp4", calm)
    set_clock(analyst, yard, "2026-03-03 22:11:29", camera="Yard", correction_s=-90)
    run = analyst.ask(case, "How many people were there after 22:10?")
    work()
    run.refresh_from_db()
    first = run.step_records()[0]
    assert (run.verdict, first.input["media"], first.input["start_s"]) == ("answered", "0001.mp4", 1)
    assert re.search(r"By the clock: [\w ]+ at 22:10:0\d CET on 3 Mar 2026 \(Yard, ", run.answer)
    assert "gate has no footage of that time" in run.answer


def test_step_follows_the_frames_own_times(analyst: Person, case: Case, calm: bytes) -> None:
    file = upload(analyst, case, "gate.mp4", calm)
    steps = [(0.15, "on"), (0.2, "back"), (0, "back"), (2.95, "on")]
    found = [analyst.get(f"/api/files/{file.pk}/step?at={at}&way={way}").json()["at_s"] for at, way in steps]
    assert found == [0.2, 0.1, None, None]


def test_zone_that_nobody_chose_is_not_handed_to_the_cameras_next_file(
    analyst: Person, case: Case, calm: bytes
) -> None:
    assert start_of(upload(analyst, case, "gate_20260303T200000Z.mp4", calm)) == "20:00:00 UTC on 3 Mar 2026"
    later = upload(analyst, case, "gate_20260303_221000.mp4", calm, zone="Europe/Paris")
    assert start_of(later) == "22:10:00 CET on 3 Mar 2026"


def test_live_clip_and_the_recorders_own_export_keep_their_own_clocks(analyst: Person, case: Case, calm: bytes) -> None:
    live = upload(analyst, case, "live.mp4", calm)
    clocks.set_clock(live, "Gate", datetime(2026, 3, 3, 21, 10, tzinfo=UTC), "UTC")
    export = upload(analyst, case, "Gate_20260303_221130.mp4", calm, zone="Europe/Paris")
    assert start_of(export) == "22:11:30 CET on 3 Mar 2026"
    set_clock(analyst, export, "2026-03-03 22:11:30", correction_s=-90, whole_camera=True)
    assert start_of(export) == start_of(live) == "22:10:00 CET on 3 Mar 2026"
