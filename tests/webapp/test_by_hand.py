from typing import Any, Literal

import pytest

from tests.webapp.people import FIRE, Person, work
from tool_runtime.tools.base import Arguments, Evidence, Tool
from tool_runtime.tools.registry import tools
from webapp.incidents.by_hand.form import fields_of
from webapp.incidents.models import Case, Run


def outcome(analyst: Person, run: Run) -> dict[str, Any]:
    work()
    return dict(analyst.get(f"/api/runs/{run.pk}").json())


def test_call_waits_for_its_file_and_a_hazard_makes_an_incident_with_its_leads_named(
    analyst: Person, case: Case, fire: bytes
) -> None:
    analyst.upload(case, "yard.mp4", fire)
    run = analyst.call(case, "detect_fire_smoke", media="yard.mp4")
    assert run.state == "waiting"
    report = outcome(analyst, run)
    assert (report["verdict"], report["by_hand"]) == ("incident", True)
    assert [(step["tool"], step["input"]) for step in report["steps"]] == [("detect_fire_smoke", {"media": "yard.mp4"})]
    assert "a run by hand follows no leads" in [gap["why"] for gap in report["not_examined"]]


def test_finding_nothing_is_never_clear_and_says_what_was_left(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "gate.mp4", calm)
    analyst.upload(case, "yard.mp4", calm)
    run = analyst.call(case, "detect_fire_smoke", media="gate.mp4", end_s=1)
    report = outcome(analyst, run)
    assert (report["steps"][0]["result"]["status"], report["verdict"]) == ("not_found", "answered")
    assert "Only detect_fire_smoke was run, on gate.mp4 from 0:00 to 0:01." in report["answer"]
    assert [(gap["start_s"], gap["end_s"]) for gap in report["not_examined"]] == [(1, 3)]
    page = analyst.get(run.get_absolute_url()).content.decode()
    assert "One tool was run by hand. This is not an all-clear." in page
    assert "<strong>yard.mp4</strong> Added later, or left out" in page


@pytest.mark.parametrize(("tool", "given"), [("recognize_scene", {}), ("detect_fire_smoke", {"end_s": 0.5})])
def test_suspected_fire_that_the_call_did_not_check_is_named(
    analyst: Person, case: Case, fire: bytes, tool: str, given: dict[str, Any]
) -> None:
    analyst.upload(case, "yard.mp4", fire)
    report = outcome(analyst, analyst.call(case, tool, media="yard.mp4", **given))
    assert report["verdict"] == "inconclusive"
    assert report["answer"].startswith("The first look suspects fire")


def test_failed_tool_fails_the_run_with_its_cause(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "gate.mp4", calm)
    report = outcome(analyst, analyst.call(case, "detect_fire_smoke", media="gate.mp4", start_s=60))
    assert (report["state"], report.get("verdict")) == ("failed", None)
    assert "nothing at 60 s" in report["error"]


def test_file_refused_while_the_call_waits_fails_it(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "gate.mp4", calm)
    analyst.upload(case, "page.mp4", b"<html>Please sign in</html>")
    report = outcome(analyst, analyst.call(case, "detect_fire_smoke", media=["gate.mp4", "page.mp4"]))
    assert (report["state"], report["error"][:9]) == ("failed", "page.mp4:")


def test_call_takes_a_step_of_an_earlier_run_but_cannot_be_followed_up(
    analyst: Person, case: Case, calm: bytes
) -> None:
    analyst.upload(case, "gate.mp4", calm)
    scene = analyst.call(case, "recognize_scene", media="gate.mp4", labels=["harbour", "quarry"])
    place = outcome(analyst, scene)["findings"][0]["label"]
    report = outcome(analyst, analyst.call(case, "detect_anomaly", scene, media="gate.mp4", scene="step 1"))
    assert place in report["steps"][0]["result"]["notes"][0]
    assert analyst.send(f"/cases/{case.pk}/runs", question=FIRE, follows=scene.pk).status_code == 422


def test_unusable_call_is_refused_with_its_cause(analyst: Person, outsider: Person, case: Case) -> None:
    analyst.begin(case, "gate.mp4", 10)
    outsider.begin(Case.objects.get(pk=outsider.send("/cases", title="Other").json()["id"]), "private.jpg", 10)
    for tool, given, cause in [
        ("divine", {}, "no tool named 'divine'"),
        ("browse", {"media": "private.jpg"}, "no file named 'private.jpg'"),
        ("match_person", {"query": "private.jpg"}, "no file named 'private.jpg'"),
        ("match_person", {}, "query: Field required"),
        ("browse", {"start_s": 5, "end_s": 1}, "end_s is before start_s"),
        ("browse", {"colour": "red"}, "colour: Extra inputs"),
        ("browse", {"text": "a\0b"}, "not text"),
        ("browse", {"media": ["a\ud800"]}, "not text"),
    ]:
        response = analyst.send(f"/cases/{case.pk}/calls", tool=tool, input={"media": "gate.mp4", **given})
        assert (response.status_code, cause in response.json()["detail"]) == (422, True), response.content
    assert not Run.objects.exists()


def test_every_tool_has_a_form_with_a_field_for_each_argument(analyst: Person, case: Case) -> None:
    analyst.begin(case, "<b>gate.mp4", 10)
    listed = analyst.get("/api/tools").json()
    assert [tool["name"] for tool in listed] == list(tools())
    for tool in listed:
        form = analyst.get(f"/cases/{case.pk}/tools/{tool['name']}/").content.decode()
        assert all(f'name="{name}"' in form for name in tool["arguments"]["properties"]), tool["name"]
        assert ("&lt;b&gt;gate.mp4" in form, "<b>" in form) == (True, False)


def test_fields_of_a_new_tool_follow_its_types() -> None:
    class DoorArguments(Arguments):
        side: Literal["left", "right"]
        least_s: float | None = None
        glass: bool = True
        names: list[str] = []

    fields = fields_of(Tool("doors", "Find doors.", "door", DoorArguments, lambda *_: Evidence(0)))[3:]
    assert [field.kind for field in fields] == ["choice", "number", "switch", "list"]
    assert (fields[0].choices, [field.required for field in fields]) == (["left", "right"], [True, False, False, False])
