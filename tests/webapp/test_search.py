"""Search, from the API to real models. The searches are model-written."""

import shutil
from pathlib import Path
from typing import Any

import pytest
from PIL import Image, ImageDraw

from tests import footage
from tests.webapp.people import Person, work
from tool_runtime.home import home
from webapp.casework import indexing
from webapp.casework.models import Indexing
from webapp.custody.models import Entry
from webapp.incidents.access import open_case
from webapp.incidents.models import Case, File, Job

MAN_IN_BEIGE = [15, 80, 125, 345]
"""Drawn loosely, on the first frame of the calm clip."""


def added(person: Person, case: Case, name: str, content: bytes) -> File:
    file = person.upload(case, name, content)
    work()
    file.refresh_from_db()
    return file


def search(person: Person, **body: object) -> Any:
    """Once the worker has read the query, and before it has indexed anything."""
    response = person.send("/searches?wait_s=0", **body)
    assert response.status_code == 201, response.content
    if response.json()["state"] == "waiting":
        work("search")
    return again(person, response.json())


def again(person: Person, made: Any, query: str = "") -> Any:
    return person.get(f"/api/searches/{made['id']}?wait_s=0{query}").json()


def pin(person: Person, made: Any, result: Any) -> Any:
    return person.send(f"/searches/{made['id']}/pins", **{key: result[key] for key in ("file_id", "at_s", "box")})


def test_words_find_their_moment_as_soon_as_a_file_is_in(analyst: Person, case: Case, calm: bytes, fire: bytes) -> None:
    added(analyst, case, "calm.mp4", calm)
    added(analyst, case, "fire.mp4", fire)
    found = search(analyst, words="a bus on fire", case=case.pk)
    best = found["results"][0]
    assert (best["file"], best["start_s"] >= 2, found["coverage"]["unsearched"]) == ("fire.mp4", True, [])
    assert search(analyst, words="a giraffe in the snow")["results"] == []
    assert Entry.objects.filter(action="search", case_id=case.pk).count() == 1


def test_search_never_shows_a_case_that_the_user_cannot_open(
    analyst: Person, outsider: Person, admin: Person, case: Case, calm: bytes
) -> None:
    file = added(analyst, case, "private.mp4", calm)
    added(outsider, open_case(outsider.user, "Own"), "own.mp4", calm)
    case.members.add(outsider.user)
    made = search(outsider, words="people beside a bus")
    result = next(each for each in made["results"] if each["file"] == "private.mp4")
    sighting = pin(outsider, made, result).json()
    case.members.remove(outsider.user)

    assert {each["file"] for each in again(outsider, made)["results"]} == {"own.mp4"}
    page = outsider.get(f"/search/{made['id']}/").content
    assert b"own.mp4" in page and b"private.mp4" not in page and b"Loading bay" not in page
    assert search(admin, words="people beside a bus")["coverage"]["searched_files"] == 0
    refused = [
        pin(outsider, made, result),
        outsider.send("/searches", words="bus", case=case.pk),
        outsider.send("/searches", like={"file": file.pk, "at_s": 0, "box": MAN_IN_BEIGE}),
        outsider.send("/searches", words="bus", subject=sighting["subject_id"]),
        outsider.patch(f"/api/sightings/{sighting['id']}", {"state": "confirmed"}, "application/json"),
        outsider.delete(f"/api/subjects/{sighting['subject_id']}"),
        analyst.get(f"/api/searches/{made['id']}"),
        analyst.get(f"/search/{made['id']}/"),
    ]
    assert {response.status_code for response in refused} == {404}
    assert Person("annotator", "annotator").send("/searches", words="bus").status_code == 403


def test_drawn_person_is_a_candidate_until_confirmed_and_then_on_the_route(
    analyst: Person, case: Case, calm: bytes
) -> None:
    gate, yard = (added(analyst, case, name, calm) for name in ("gate.mp4", "yard.mp4"))
    for file, start, correction_s in ((gate, "22:10:00", 0), (yard, "22:11:00", -90)):
        clock = {"camera": file.name, "start": f"2026-03-03 {start}", "zone": "UTC", "correction_s": correction_s}
        analyst.post(f"/api/files/{file.pk}/clock", clock, "application/json")
    assert not Indexing.objects.exists()
    made = search(analyst, like={"file": gate.pk, "at_s": 0, "box": MAN_IN_BEIGE}, case=case.pk)
    assert (made["kind"], made["results"]) == ("person", [])
    assert [each["why"] for each in made["coverage"]["unsearched"]] == ["indexing", "indexing"]
    assert b"Not searched yet: 6 s in 2 files" in analyst.get(f"/search/{made['id']}/").content

    work("search")
    found = again(analyst, made)
    best = next(each for each in found["results"] if each["file"] == "yard.mp4")
    assert (best["strength"], best["box"][2] < 140, found["coverage"]["unsearched"]) == ("strong", True, [])
    assert again(analyst, made, "&order=time")["results"][0]["file"] == "yard.mp4"

    sighting = pin(analyst, made, best).json()
    assert (sighting["state"], pin(analyst, made, best).json()["id"]) == ("candidate", sighting["id"])
    assert sighting["id"] not in analyst.get(f"/api/cases/{case.pk}/subjects").json()[0]["route"]
    decided = analyst.patch(f"/api/sightings/{sighting['id']}", {"state": "confirmed"}, "application/json").json()
    (subject,) = analyst.get(f"/api/cases/{case.pk}/subjects").json()
    assert (decided["decided_by"], len(subject["route"]), subject["route"][0]) == ("analyst", 2, sighting["id"])
    assert b"later" in analyst.get(f"/cases/{case.pk}/subjects/").content

    assert analyst.send(f"/sightings/{sighting['id']}/picture").json()["name"] == "Person 1.png"
    run = analyst.ask(case, "After 22:10, where did he go?")
    work()
    run.refresh_from_db()
    assert {finding["media"] for finding in run.findings} == {"gate.mp4"}
    assert "a candidate for a person to confirm" in run.answer


def test_part_of_a_plate_finds_it(analyst: Person, case: Case, tmp_path: Path) -> None:
    picture = Image.open(footage.people_picture(tmp_path / "bus.png"))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((330, 640, 610, 705), "white", "black", 4)
    draw.text((470, 672), "KL53 XRD", "black", anchor="mm", font_size=52)
    picture.save(tmp_path / "bus.png")
    added(analyst, case, "bus.png", (tmp_path / "bus.png").read_bytes())
    made = search(analyst, plate="53 x?d", case=case.pk)
    work("search")
    assert [each["reason"] for each in again(analyst, made)["results"]] == ["a partial match"]
    assert search(analyst, plate="ZZ99", case=case.pk)["results"] == []


def test_indexing_waits_for_a_question_and_can_be_stopped(analyst: Person, case: Case, calm: bytes) -> None:
    added(analyst, case, "calm.mp4", calm)
    analyst.ask(case)
    made = search(analyst, plate="AB12", case=case.pk)
    work("search")
    coverage = again(analyst, made)["coverage"]
    assert (coverage["paused"], coverage["searched_s"], Job.objects.get(kind=indexing.JOB).worker) == (True, 0, "")
    analyst.delete(f"/api/searches/{made['id']}/indexing")
    assert [each["why"] for each in again(analyst, made)["coverage"]["unsearched"]] == ["not indexed"]


def test_words_do_not_wait_behind_paused_indexing(analyst: Person, case: Case, calm: bytes) -> None:
    file = added(analyst, case, "calm.mp4", calm)
    analyst.ask(case)
    indexing.want([file.pk], ["plate"])
    indexing.want([file.pk], ["words"])
    work("search")
    assert [row.kind for row in Indexing.objects.all()] == ["plate"]


def test_log_of_a_searched_case_names_no_file_of_another(analyst: Person, case: Case, calm: bytes) -> None:
    file, other = added(analyst, case, "private.mp4", calm), open_case(analyst.user, "Other")
    analyst.send("/searches?wait_s=0", like={"file": file.pk, "at_s": 0, "box": MAN_IN_BEIGE}, case=other.pk)
    entries = Entry.objects.filter(action="search")
    assert {each.case_id: "private.mp4" in each.detail.text for each in entries} == {case.pk: True, other.pk: False}


def test_emptied_cache_is_owned_up_to_and_made_again(analyst: Person, case: Case, calm: bytes) -> None:
    file = added(analyst, case, "calm.mp4", calm)
    added(analyst, case, "notes.mp4", b"not a video")
    shutil.rmtree(file.media.cache_entry("any").parent)
    made = search(analyst, words="people beside a bus")
    assert [each["why"] for each in made["coverage"]["unsearched"]] == ["indexing", "unreadable"]
    work("search")
    assert again(analyst, made)["results"][0]["file"] == "calm.mp4"


def test_bad_search_is_refused_with_its_cause(analyst: Person, case: Case, calm: bytes) -> None:
    file = added(analyst, case, "calm.mp4", calm)
    bodies: list[tuple[dict[str, object], str]] = [
        ({}, "one of words"),
        ({"words": "van", "plate": "AB12"}, "one of words"),
        ({"words": " ? "}, "a few words"),
        ({"words": "van " * 60}, "200 characters"),
        ({"words": "van\0"}, "not text"),
        ({"plate": "A*"}, "at least two"),
        ({"like": {"file": file.pk, "at_s": 99, "box": MAN_IN_BEIGE}}, "within the 3.0 s"),
        ({"like": {"file": file.pk, "at_s": 0, "box": [900, 0, 990, 50]}}, "holds none"),
    ]
    for body, cause in bodies:
        response = analyst.send("/searches", **body)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), body
    assert "too small" in search(analyst, like={"file": file.pk, "at_s": 0, "box": [300, 5, 305, 20]})["error"]


@pytest.fixture(autouse=True)
def _no_indexes_of_other_tests() -> None:
    """The cache outlives a test, and is keyed by content."""
    for path in home().glob("cache/media/*/*-search-*"):
        path.unlink()
