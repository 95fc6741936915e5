import csv
import io
from datetime import UTC, datetime
from typing import Any

import pytest
from django.urls import reverse

from tests.webapp.evidence import AWKWARD, change, finished_run, ready_file
from tests.webapp.people import Person
from webapp.casework import subjects
from webapp.casework.clocks import set_clock
from webapp.casework.models import Sighting
from webapp.custody.models import Entry
from webapp.incidents.models import Case, File


@pytest.fixture
def file(case: Case) -> File:
    file = ready_file(case, "yard.mp4", b"footage")
    finished_run(file)
    return file


def listed(person: Person, case: Case) -> dict[str, Any]:
    return {finding["label"]: finding for finding in person.get(f"/api/cases/{case.pk}/findings").json()}


def review(person: Person, case: Case, label: str, **body: object) -> Any:
    return change(person, "patch", f"/cases/{case.pk}/findings/{listed(person, case)[label]['id']}", **body)


def test_dismissed_finding_stays_listed_and_its_run_never_changes(analyst: Person, case: Case, file: File) -> None:
    run = case.runs.get()
    before = analyst.get(f"/api/runs/{run.pk}").json()
    review(analyst, case, "fire", decision="dismissed", note="A sunset")
    fire = listed(analyst, case)["fire"]
    assert (fire["standing"], fire["decided_by"], fire["note"]) == ("dismissed", "analyst", "A sunset")
    assert analyst.get(f"/api/runs/{run.pk}").json() == before
    assert b'badge dismissed"' in analyst.get(run.get_absolute_url()).content
    assert Entry.objects.get(action="review").facts["decision"] == "dismissed"


@pytest.mark.parametrize("state", ["failed", "cancelled"])
@pytest.mark.usefixtures("file")
def test_list_of_cases_marks_a_hazard_that_a_run_found_before_it_was_cut_short(
    analyst: Person, case: Case, state: str
) -> None:
    case.runs.update(state=state, verdict="", findings=[])
    assert 'badge incident"' in analyst.get(reverse("cases")).text
    case.runs.get().steps.filter(tool="detect_fire_smoke").delete()
    assert 'badge incident"' not in analyst.get(reverse("cases")).text


def test_match_is_a_candidate_until_someone_confirms_it(analyst: Person, case: Case, file: File) -> None:
    match = "possible match (person)"
    assert [listed(analyst, case)[label]["standing"] for label in ("fire", match)] == ["unreviewed", "candidate"]
    assert review(analyst, case, match, note="Same coat").json()["standing"] == "candidate"
    assert review(analyst, case, match, decision="confirmed").json()["standing"] == "confirmed"
    assert review(analyst, case, match, decision="unreviewed").json()["standing"] == "candidate"


def test_sightings_are_listed_on_the_cameras_clock(analyst: Person, case: Case, file: File) -> None:
    set_clock(file, "Yard", datetime(2026, 3, 3, 21, 10, tzinfo=UTC), "Europe/Paris")
    place = {"file": file, "start_s": 2, "end_s": 2, "at_s": 2, "basis": "drawn", "pinned_by": analyst.user}
    subjects.pin(Sighting(subject=case.subjects.create(name="Man in beige"), **place))
    sighted = listed(analyst, case)["Man in beige"]
    assert (sighted["standing"], sighted["start_time"]) == ("candidate", "2026-03-03T22:10:02+01:00")


def test_retimed_finding_keeps_its_first_time_and_loses_a_box_outside_the_new(
    analyst: Person, case: Case, file: File
) -> None:
    moved = review(analyst, case, "fire", start_s=2, end_s=3).json()
    assert (moved["retimed_from"], moved["at_s"], moved["boxes"]) == ([1, 2], 2.5, [])
    back = review(analyst, case, "fire", start_s=1, end_s=2).json()
    assert (back["retimed_from"], back["boxes"]) == (None, [[200, 20, 400, 300]])


def test_times_outside_the_file_are_refused(analyst: Person, case: Case, file: File) -> None:
    for times in ({"start_s": 2, "end_s": 1}, {"start_s": 0, "end_s": 9}, {"start_s": 1}, {"start_s": -1, "end_s": 1}):
        assert review(analyst, case, "fire", **times).status_code == 422
        assert analyst.send(f"/cases/{case.pk}/findings", file_id=file.pk, label="x", **times).status_code == 422


def test_hazards_of_a_cancelled_run_can_be_reviewed(analyst: Person, case: Case, file: File) -> None:
    case.runs.update(state="cancelled", verdict="", findings=[])
    assert review(analyst, case, "fire", decision="confirmed").json()["standing"] == "confirmed"


def test_own_finding_stays_text_on_the_page_and_in_a_spreadsheet(analyst: Person, case: Case, file: File) -> None:
    analyst.send(f"/cases/{case.pk}/findings", file_id=file.pk, label=AWKWARD, start_s=0, end_s=1, note="@SUM(1)")
    assert b"<img src=x" not in analyst.get(f"/cases/{case.pk}/findings/").content
    text = analyst.get(f"/api/cases/{case.pk}/findings.csv").content.decode("utf-8-sig")
    row = next(csv.DictReader(io.StringIO(text)))
    assert (row["label"], row["note"], row["standing"]) == (f"'{AWKWARD}", "'@SUM(1)", "confirmed")
    assert analyst.get(f"/api/cases/{case.pk}/findings.json").json()["findings"][0]["label"] == AWKWARD
    assert [entry.facts["format"] for entry in Entry.objects.filter(action="export")] == ["csv", "json"]


def test_json_owns_up_to_footage_that_no_question_took_in(analyst: Person, case: Case, file: File) -> None:
    ready_file(case, "gate.mp4", b"more")
    gaps = analyst.get(f"/api/cases/{case.pk}/findings.json").json()["not_examined"]
    assert [(gap["media"], gap["start_s"], gap["end_s"]) for gap in gaps] == [("yard.mp4", 2.5, 3), ("gate.mp4", 0, 3)]


def test_any_member_sets_the_status_but_only_the_owner_hands_over(
    analyst: Person, outsider: Person, case: Case
) -> None:
    assert change(analyst, "patch", f"/cases/{case.pk}", owner="outsider").status_code == 422
    case.members.add(outsider.user)
    assert change(outsider, "patch", f"/cases/{case.pk}", status="closed").json()["status"] == "closed"
    assert change(outsider, "patch", f"/cases/{case.pk}", owner="outsider").status_code == 403
    assert change(analyst, "patch", f"/cases/{case.pk}", owner="outsider").json()["owner"] == "outsider"
