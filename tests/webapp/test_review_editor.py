"""Correcting a trajectory, with real tools on real footage."""

import pytest

from tests.analysis.world import call
from tests.webapp.people import Person, work
from tests.webapp.reviewing import Annotator, scripted_run, sent
from webapp.annotations.models import Item
from webapp.datasets.models import Item as Pooled
from webapp.incidents import jobs
from webapp.incidents.models import Case, Job
from webapp.incidents.work.perform import perform

FIRE_CHECK = call("detect_fire_smoke")
YARD = {"media": "yard.mp4"}


@pytest.fixture
def ann(analyst: Person, case: Case, fire: bytes) -> Annotator:
    """She holds a run that found the fire and stopped."""
    analyst.upload(case, "yard.mp4", fire)
    annotator = Annotator("ann")
    annotator.take(sent(analyst, scripted_run(analyst, case, [FIRE_CHECK])))
    return annotator


def follow(ann: Annotator, tool: str) -> None:
    ann.edit("follow", lead=[lead["tool"] for lead in ann.item["paths"][0]["leads"]].index(tool) + 1)


def tools(ann: Annotator) -> list[str]:
    return [step["tool"] for step in ann.steps]


def test_inserted_lead_runs_the_real_tool_and_the_approved_correction_is_pooled(ann: Annotator) -> None:
    follow(ann, "count_crowd")
    assert (ann.steps[1]["result"], ann.item["obstacles"]) == (None, ["Step 2 is still running."])
    assert ann.wait()["paths"][0]["steps"][1]["result"]["findings"][0]["count"] > 0
    assert "Still open: detect_violence" in ann.act("submit").json()["detail"]
    ann.edit("score", scores={"logic": 4, "relevance": 5, "completeness": 1})
    suggested = ann.item["paraphrases"][0]
    ann.edit("paraphrase", text=suggested["text"])
    ann.edit("branch")
    ann.edit("delete", path=1, step=2)
    assert (suggested["approved"], ann.finish(leave_open=True)) == (False, "submitted")
    assert not Pooled.objects.exists()

    bob = Annotator("bob")
    bob.take()
    assert bob.finish("approve") == "approved"
    kept = Pooled.objects.get().trajectory
    assert [step.tool for step in kept.steps] == ["detect_fire_smoke", "count_crowd"]
    assert ([step.tool for step in kept.draft], len(kept.other_paths)) == (["detect_fire_smoke"], 1)
    assert (kept.verdict, kept.events[0].hazard, kept.edited, kept.second_person) == ("incident", "fire", True, True)
    assert (kept.marks.completeness, kept.paraphrases) == (1, [suggested["text"]])
    assert Item.objects.get().run.steps.count() == 1

    quality = bob.get("/api/review/quality").json()
    assert quality["changed"] == {"count": 1, "of": 1}
    assert (quality["tools"][0]["name"], quality["tools"][0]["outcomes"]) == ("count_crowd", {"missed": 1})
    outcomes = {lead["name"]: lead["outcomes"] for lead in quality["leads"]}
    assert outcomes["detect_fire_smoke → count_crowd"] == {"missed": 1}
    assert outcomes["detect_fire_smoke → detect_fall"] == {"needless": 1}


def test_changed_call_makes_the_steps_that_built_on_it_stale_and_no_others(ann: Annotator) -> None:
    ann.edit("insert", tool="count_crowd", input=YARD)
    ann.edit("insert", tool="recognize_scene", input=YARD)
    ann.edit("change", step=1, tool="detect_fire_smoke", input={**YARD, "end_s": 1.0})
    assert [step["stale"] for step in ann.steps] == [False, True, False]
    assert ann.wait()["paths"][0]["steps"][0]["result"]["status"] == "not_found"
    assert "Step 2 is stale" in ann.act("submit", leave_open=True).json()["detail"]
    ann.edit("accept", step=2)
    assert ann.wait()["obstacles"] == []


def test_accepting_a_stale_step_makes_stale_again_what_took_its_old_result(ann: Annotator) -> None:
    ann.edit("insert", tool="recognize_scene", input=YARD, thought="After step 1, the place.")
    ann.edit("insert", tool="detect_anomaly", input={**YARD, "scene": "step 2"})
    ann.edit("rerun", step=1)
    ann.edit("accept", step=3)
    ann.edit("accept", step=2)
    assert [step["stale"] for step in ann.steps] == [False, False, True]


def test_step_that_an_untouched_step_also_leads_to_is_not_stale(ann: Annotator) -> None:
    ann.edit("insert", tool="detect_fire_smoke", input={**YARD, "start_s": 3})
    assert ann.wait()["paths"][0]["steps"][1]["result"]["status"] == "found"
    ann.edit("insert", tool="count_crowd", input=YARD)
    ann.edit("delete", step=2)
    assert [step["stale"] for step in ann.steps] == [False, False]


def test_mentions_of_a_step_follow_it_and_are_lost_with_it(ann: Annotator) -> None:
    ann.edit("insert", tool="recognize_scene", input=YARD)
    ann.edit("insert", tool="detect_anomaly", input={**YARD, "scene": "step 2"}, thought="Step 2 named the place.")
    ann.edit("move", step=2, to=1)
    assert (ann.steps[2]["input"]["scene"], ann.steps[2]["thought"]) == ("step 1", "Step 1 named the place.")
    assert not ann.steps[2]["stale"]
    for op, given in [("move", {"to": 3}), ("delete", {})]:
        ann.edit(op, step=1, **given)
        assert (tools(ann)[1], ann.steps[1]["input"], ann.steps[1]["stale"]) == ("detect_anomaly", YARD, True)
        ann.edit("undo")


def test_undo_and_redo_bring_back_observations_without_running_them_again(ann: Annotator) -> None:
    original = ann.steps
    ann.edit("delete", step=1)
    ann.edit("undo")
    assert (ann.steps, Job.objects.filter(queue="agent").exists()) == (original, False)
    ann.edit("redo")
    assert (ann.steps, ann.refusal("redo")) == ([], "there is nothing to redo")


def test_policy_continues_from_a_step_until_it_is_stopped(ann: Annotator) -> None:
    ann.edit("continue", after=0)
    assert (ann.steps, "still drafting" in ann.refusal("follow")) == ([], True)
    perform(jobs.claim("agent"))
    ann.edit("stop")
    assert ann.wait()["paths"][0]["steps"][0]["result"]["status"] == "found"
    assert (tools(ann), ann.item["busy"]) == (["detect_fire_smoke"], False)


def test_doubting_a_tool_takes_its_events_away_and_demands_a_verdict(ann: Annotator) -> None:
    ann.edit("flag", step=1)
    assert (ann.item["events"], ann.item["verdict"]) == ([], None)
    assert "Set the true verdict" in ann.act("submit", leave_open=True).json()["detail"]
    assert "needs an event" in ann.edit("verdict", verdict="incident")["obstacles"][0]
    ann.edit("events", events=[{"hazard": "fall", **YARD, "start_s": 1, "end_s": 2}])
    assert "cannot have events" in ann.edit("verdict", verdict="clear")["obstacles"][0]
    assert ann.edit("events", events=[])["obstacles"] == []


def test_unusable_edit_is_refused_with_its_cause_and_changes_nothing(ann: Annotator) -> None:
    before = ann.item
    event = {"hazard": "fire", **YARD, "start_s": 1}
    for op, given, cause in [
        ("insert", {"tool": "divine", "input": YARD}, "no tool named 'divine'"),
        ("insert", {"tool": "browse", "input": {"media": "other.mp4"}}, "no file named 'other.mp4'"),
        ("insert", {"tool": "detect_fire_smoke", "input": YARD}, "already makes this call"),
        ("insert", {"tool": "detect_anomaly", "input": {**YARD, "scene": "step 2"}}, "step 2 does not come before"),
        ("insert", {"tool": "browse", "input": YARD, "result": {}}, "Extra inputs"),
        ("reword", {"step": 1, "thought": "a\0b"}, "not text"),
        ("reword", {"step": 1, "thought": "a" * 1001}, "at most 1000"),
        ("delete", {"step": 2}, "no step 2"),
        ("follow", {"lead": 9}, "no lead 9"),
        ("accept", {"step": 1, "path": 1}, "no path 1"),
        ("drop_path", {}, "cannot be dropped"),
        ("events", {"events": [{**event, "end_s": 60}]}, "within the 6 s"),
        ("events", {"events": [{**event, "end_s": 0}]}, "start before it ends"),
        ("paraphrase", {"text": " is there a FIRE? "}, "in other words"),
    ]:
        assert cause in ann.refusal(op, **given)
    assert {**ann.wait(), "leased_until": None} == {**before, "leased_until": None}


def test_edit_of_an_older_version_is_a_conflict_and_the_newer_one_stays(ann: Annotator) -> None:
    older = ann.item
    ann.edit("reword", step=1, thought="From the first window.")
    ann.item = older
    response = ann.act("edits", edit={"op": "reword", "step": 1, "thought": "From the second."})
    assert (response.status_code, ann.act("submit", leave_open=True).status_code) == (409, 409)
    assert ann.wait()["paths"][0]["steps"][0]["thought"] == "From the first window."


def test_malformed_step_of_a_draft_cannot_be_submitted(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "yard.mp4", calm)
    ann = Annotator("ann")
    ann.take(sent(analyst, scripted_run(analyst, case, ["<b>Hm.</b>", FIRE_CHECK, FIRE_CHECK])))
    assert [obstacle[:21] for obstacle in ann.item["obstacles"]] == ["Step 1 is not a valid", "Step 3 repeats an ear"]
    ann.edit("reword", step=2, thought="<script>alert(1)</script>")
    page = ann.get(f"/review/items/{ann.item['id']}/").content.decode()
    assert ("&lt;script&gt;alert" in page, "<script>alert" in page) == (True, False)


def test_questions_become_drafts_or_blank_sheets(analyst: Person, case: Case, calm: bytes) -> None:
    file, ann = analyst.upload(case, "yard.mp4", calm), Annotator("ann")
    work("ingest")
    body = {"case": case.pk, "files": [file.pk], "questions": ["Is there a fire?\r", "", "Hello", "Hello"]}
    assert "open to review" in ann.send("/review/items", **body).json()["detail"]
    analyst.send(f"/cases/{case.pk}/review/open")
    assert ann.send("/review/items", **{**body, "questions": ["Hi", "a" * 2001]}).json()["detail"].startswith("line 2")
    assert [item["state"] for item in ann.send("/review/items", **body).json()] == ["preparing"] * 2
    work("agent")
    assert [step["tool"] for step in ann.take()["draft"]] == ["detect_fire_smoke"]
    assert (ann.item["verdict"], ann.finish(), ann.take()["draft"]) == ("clear", "submitted", [])

    [blank] = ann.send("/review/items", **{**body, "questions": ["Any smoke?"], "drafted": False}).json()
    ann.take(Item.objects.get(pk=blank["id"]))
    assert (ann.wait()["draft"], ann.steps) == (None, [])
    ann.edit("follow_all")
    assert (ann.wait()["verdict"], ann.finish()) == ("clear", "submitted")


def test_policy_that_cannot_go_on_leaves_its_cause_and_the_sheet(
    ann: Annotator, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("VTO_POLICY", "no such policy")
    ann.edit("continue", after=1)
    assert ("unknown policy" in ann.wait()["problem"], ann.item["busy"]) == (True, False)
    assert tools(ann) == ["detect_fire_smoke"]
