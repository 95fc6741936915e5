from pathlib import Path

import numpy as np
import pytest

from tests.footage import fire_clip, people_clip, people_picture
from tests.tools.scenes import run
from tool_runtime.models.detections import Detections
from tool_runtime.vision import objects
from tool_runtime.vision.phrases import exact_labels, phrases_in, wider_labels
from tool_runtime.vision.tracks import link


@pytest.fixture
def street(tmp_path: Path) -> Path:
    return people_picture(tmp_path / "street.jpg")


def test_without_words_everything_is_listed(street: Path) -> None:
    assert {"bus", "person"} <= {finding.label for finding in run("detect_objects", street).findings}


def test_only_what_is_named_is_listed(street: Path) -> None:
    assert [finding.label for finding in run("detect_objects", street, text="buses, a dog").findings] == ["bus"]


def test_a_description_must_fit(street: Path) -> None:
    assert run("detect_objects", street, text="blue bus").status == "found"
    assert run("detect_objects", street, text="red bus").status == "not_found"


def test_a_thing_that_the_detector_does_not_know_is_searched_for(street: Path) -> None:
    [shoes] = run("detect_objects", street, text="shoes").findings
    assert shoes.box and shoes.box[1] > 500
    assert run("detect_objects", street, text="piano").status == "not_found"


def test_a_search_of_only_some_frames_is_not_an_all_clear(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(objects, "SEARCHED_FRAMES", 1)
    assert run("detect_objects", fire_clip(tmp_path / "fire.mp4", 2, 1), text="piano").status == "inconclusive"


def test_someone_who_stays_is_one_finding(tmp_path: Path) -> None:
    result = run("detect_objects", people_clip(tmp_path / "street.mp4", 3), text="people")
    assert sum(finding.end_s - finding.start_s > 2 for finding in result.findings) >= 4
    assert len(result.findings) <= 8


def walker(left: float, label: str = "person") -> Detections:
    return Detections(np.array([[left, 0, left + 40, 120]], np.float32), np.array([0.9], np.float32), (label,))


def test_a_walker_whose_boxes_never_overlap_is_one_track() -> None:
    [track] = link({float(second): walker(70 * second) for second in range(5)})
    assert [sighting.box[0] for sighting in track.sightings] == [0, 70, 140, 210, 280]


def test_someone_in_the_same_place_much_later_is_a_new_track() -> None:
    tracks = link({at_s: walker(0) for at_s in (0.0, 1.0, 2.0, 60.0, 61.0)})
    assert [(track.start_s, track.end_s) for track in tracks] == [(0, 2), (60, 61)]


def test_a_van_is_one_track_whatever_it_is_taken_for() -> None:
    [track] = link({0.0: walker(0, "car"), 1.0: walker(5, "truck"), 2.0: walker(10, "truck")})
    assert track.label == "truck"


def test_words_are_matched_to_the_detectors_labels() -> None:
    known = ("person", "car", "truck", "bus", "handbag")
    assert phrases_in("Any people, or a white van?") == ["people", "white van"]
    assert exact_labels("bags", known) == ("handbag",)
    assert exact_labels("white van", known) == ()
    assert wider_labels("man with a bag", known) == ("person",)
    assert wider_labels("car door", known) == ()
