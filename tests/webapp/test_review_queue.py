"""What reaches the queue, who gets it, and how it is checked."""

import json
import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from tests.analysis.world import call
from tests.webapp.people import Person, work
from tests.webapp.reviewing import Annotator, approved_correction, scripted_run, sent
from webapp.annotations import urls
from webapp.annotations.models import Item, Rules
from webapp.annotations.tasks import tick
from webapp.api import api
from webapp.custody.deletion import delete_case
from webapp.datasets.models import Item as Pooled
from webapp.incidents import runs
from webapp.incidents.models import Case, Job, Run


@pytest.fixture
def run(analyst: Person, case: Case, calm: bytes) -> Run:
    """It is right as it stands."""
    analyst.upload(case, "yard.mp4", calm)
    return scripted_run(analyst, case, None)


@pytest.fixture
def ann() -> Annotator:
    return Annotator("ann")


@pytest.fixture
def bob() -> Annotator:
    return Annotator("bob")


@pytest.fixture
def boss() -> Annotator:
    return Annotator("boss", "admin")


def reasons(person: Person, query: str = "") -> list[str]:
    return [item["reason"] for item in person.get(f"/api/review/items?{query}").json()["items"]]


def has_nothing(person: Person) -> bool:
    return person.send("/review/next").status_code == 204


def test_open_case_is_drawn_from_most_useful_first_and_a_closed_one_never(
    analyst: Person, case: Case, run: Run, fire: bytes, ann: Annotator
) -> None:
    Rules.objects.create(pk=1, sample_percent=100)
    runs.end(analyst.ask(case), Run.State.FAILED, "The policy's server is down.")
    scripted_run(analyst, case, [])
    disputed = scripted_run(analyst, case, None)
    analyst.upload(case, "fire.mp4", fire)
    scripted_run(analyst, case, [call("detect_fire_smoke", media="fire.mp4")])
    analyst.send(f"/runs/{disputed.pk}/wrong", reason="There is smoke.")
    analyst.call(case, "detect_fire_smoke", media="fire.mp4")
    work("agent")
    tick()
    assert reasons(ann) == []

    analyst.send(f"/cases/{case.pk}/review/open")
    assert reasons(ann) == ["disputed", "lead", "inconclusive", "failed", "sample"]
    assert reasons(ann, "reason=failed") == ["failed"]
    Rules.objects.update(sample_percent=0)
    analyst.ask(case, "Any smoke?", files=[run.files.get().pk])
    scripted_run(analyst, case, [], "Any flames?")
    work("agent")
    tick()
    assert (reasons(ann, "words=smoke"), reasons(ann, "words=flames")) == ([], ["lead"])
    assert ann.take()["reason"] == "disputed"
    assert b"There is smoke." in ann.get(f"/review/items/{ann.item['id']}/").content


def test_analyst_sees_their_own_mark_and_can_change_it(analyst: Person, outsider: Person, run: Run) -> None:
    run.case.members.add(outsider.user)
    analyst.send(f"/runs/{run.pk}/wrong", reason="Too hasty.")
    assert analyst.send(f"/runs/{run.pk}/right").json() == {"right": True, "reason": "", "review": None}
    assert outsider.get(f"/api/runs/{run.pk}/feedback").json()["right"] is None
    assert outsider.send(f"/cases/{run.case_id}/review/open").status_code == 403
    assert sent(analyst, run) == sent(outsider, run)


def test_item_and_its_footage_are_one_annotators_until_the_lease_runs_out(
    analyst: Person, case: Case, run: Run, ann: Annotator, bob: Annotator, fire: bytes
) -> None:
    item, other = sent(analyst, run), analyst.upload(case, "private.mp4", fire)
    work("ingest")

    def sees(person: Person, file_id: object = run.files.get().pk) -> bool:
        return {200: True, 404: False}[person.get(f"/review/files/{file_id}/frame?at=0&side=64").status_code]

    assert not sees(ann)
    ann.take()
    ann.edit("reword", step=1, thought="Ann was here.")
    assert (sees(ann), sees(ann, other.pk), sees(bob), has_nothing(bob)) == (True, False, False, True)
    assert bob.get(f"/api/review/items/{item.pk}").json() == {"detail": "ann has this item now."}
    assert b"Ann was here" not in bob.get(item.get_absolute_url()).content

    Item.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    assert not sees(ann)
    assert bob.take()["paths"][0]["steps"][0]["thought"] == "Ann was here."
    assert ann.refusal("delete", step=1) == "bob has this item now."
    bob.finish()
    assert has_nothing(ann), "she worked on it, so she is no second person"


def test_workbench_does_not_exist_for_analysts_and_strangers(analyst: Person, run: Run, ann: Annotator) -> None:
    item = sent(analyst, run)
    ann.take()
    routes = [(method, path) for path, methods in api.get_openapi_schema()["paths"].items() for method in methods]
    routes += [("get", "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", str(page.pattern))) for page in urls.urlpatterns]
    ids = {"item_id": item.pk, "file_id": run.files.get().pk, "tool": "browse", "observation_id": 1, "place": 0}
    body = {"version": 0, "edit": {"op": "undo"}, "note": "", "case": str(run.case_id), "files": [], "questions": []}
    tried = [(method, path.format(**ids)) for method, path in routes if path.startswith(("/review", "/api/review"))]
    assert len(tried) > 20
    for method, path in tried:
        statuses = [
            who.generic(method, path, json.dumps(body), "application/json").status_code for who in (analyst, Client())
        ]
        assert statuses == [404, 401 if path.startswith("/api") else 302], path
    assert ann.get("/", follow=True).request["PATH_INFO"] == "/review/"


def test_skipped_item_goes_to_others_and_an_assigned_one_only_to_its_assignee(
    analyst: Person, run: Run, ann: Annotator, bob: Annotator, boss: Annotator
) -> None:
    item = sent(analyst, run)
    ann.take()
    ann.finish("skip")
    assert (has_nothing(ann), bob.take()["id"]) == (True, str(item.pk))
    assert bob.act("assign", username="bob").status_code == 403
    assert boss.send(f"/review/items/{item.pk}/assign", username="analyst").status_code == 422
    boss.send(f"/review/items/{item.pk}/assign", username="ann")
    assert (bob.act("submit").status_code, has_nothing(bob), ann.take()["id"]) == (409, True, str(item.pk))


def test_returned_item_goes_back_to_its_author_with_the_note(
    analyst: Person, run: Run, ann: Annotator, bob: Annotator, boss: Annotator
) -> None:
    item = sent(analyst, run)
    ann.take()
    ann.finish()
    assert "second person" in ann.send(f"/review/items/{item.pk}/take").json()["detail"]
    bob.take()
    assert ("is submitted" in bob.refusal("delete", step=1), bob.act("return", note=" ").status_code) == (True, 422)
    bob.finish("return", note="Look at the bus.")
    assert (has_nothing(boss), ann.take()["return_note"]) == (True, "bob: Look at the bus.")


def test_without_a_second_person_a_submission_is_pooled_and_marked_so(
    analyst: Person, run: Run, ann: Annotator, boss: Annotator
) -> None:
    assert ann.send("/review/rules", second_person=False).status_code == 403
    boss.send("/review/rules", second_person=False)
    boss.take(sent(analyst, run))
    assert boss.finish() == "approved"
    trajectory = Pooled.objects.get().trajectory
    assert (trajectory.second_person, trajectory.edited, trajectory.verdict) == (False, False, "clear")


def test_undoing_an_approval_or_closing_the_case_takes_it_out_of_the_pool(
    analyst: Person, case: Case, run: Run, ann: Annotator, bob: Annotator
) -> None:
    item = approved_correction(analyst, run, ann, bob)
    assert (ann.act("reopen").status_code, Pooled.objects.count()) == (409, 1)
    assert (bob.act("reopen").json()["state"], Pooled.objects.count()) == ("submitted", 0)
    bob.take(item)
    bob.finish("approve")
    analyst.send(f"/cases/{case.pk}/review/close")
    assert (Pooled.objects.count(), reasons(bob), bob.act("take").status_code) == (0, [], 404)
    analyst.send(f"/cases/{case.pk}/review/open")
    assert (Pooled.objects.count(), reasons(bob)) == (1, ["sent"])


def test_deleting_a_case_under_a_waiting_call_leaves_nothing(
    analyst: Person, case: Case, run: Run, ann: Annotator
) -> None:
    ann.take(sent(analyst, run))
    ann.edit("rerun", step=1)
    delete_case(case, analyst.user)
    work("agent")
    assert (Item.objects.count(), Job.objects.filter(queue="agent").count(), ann.act("submit").status_code) == (
        0,
        0,
        404,
    )


def test_second_opinion_is_given_blind_and_measures_agreement(
    analyst: Person, run: Run, ann: Annotator, bob: Annotator
) -> None:
    Rules.objects.create(pk=1, double_percent=100)
    item = sent(analyst, run)
    ann.take()
    ann.edit("verdict", verdict="inconclusive")
    ann.finish()
    assert has_nothing(ann)
    assert (bob.take(item)["id"] != str(item.pk), bob.item["verdict"]) == (True, "clear")
    assert (bob.finish(), bob.take()["id"], bob.finish("approve")) == ("compared", str(item.pk), "approved")
    quality = bob.get("/api/review/quality").json()
    assert (quality["same_verdict"], quality["same_calls"]) == ({"count": 0, "of": 1}, {"count": 1, "of": 1})
    assert (Pooled.objects.count(), [person["name"] for person in quality["annotators"]]) == (1, ["bob"])


def test_second_opinion_cannot_be_changed_once_the_first_has_been_seen(
    analyst: Person, run: Run, ann: Annotator, bob: Annotator
) -> None:
    Rules.objects.create(pk=1, double_percent=100)
    item = sent(analyst, run)
    ann.take()
    ann.finish()
    second = bob.take()["id"]
    bob.finish()
    bob.take(item)
    assert "seen another correction" in bob.send(f"/review/items/{second}/reopen").json()["detail"]


def test_report_that_is_sent_again_after_a_withdrawal_does_not_block_the_queue(
    analyst: Person, run: Run, ann: Annotator, bob: Annotator
) -> None:
    Rules.objects.create(pk=1, double_percent=100)
    item = sent(analyst, run)
    ann.take()
    ann.finish()
    analyst.send(f"/cases/{run.case_id}/review/close")
    sent(analyst, run)
    assert bob.take()["id"] == str(item.copies.get().pk)


def test_sending_an_approved_report_again_is_no_new_approval(
    analyst: Person, run: Run, ann: Annotator, bob: Annotator
) -> None:
    approved_correction(analyst, run, ann, bob)
    approved_at = Pooled.objects.get().approved_at
    sent(analyst, run)
    assert Pooled.objects.get().approved_at == approved_at
    analyst.send(f"/cases/{run.case_id}/review/close")
    sent(analyst, run)
    assert Pooled.objects.count() == 1


def test_gold_item_never_goes_to_one_who_saw_its_answer_and_can_still_be_corrected(
    analyst: Person, case: Case, run: Run, ann: Annotator, bob: Annotator, boss: Annotator
) -> None:
    Rules.objects.create(pk=1, gold_percent=100)
    item, passer_by = sent(analyst, run), Annotator("passer")
    for person, verb in [(ann, "submit"), (passer_by, "skip"), (bob, "approve")]:
        person.take(item)
        person.finish(verb)
    boss.send(f"/review/items/{item.pk}/gold")
    ordinary = sent(analyst, scripted_run(analyst, case, None, "Any smoke?"))
    assert passer_by.take()["id"] == str(ordinary.pk)
    bob.act("reopen")
    bob.finish("skip")
    assert boss.take()["id"] == str(item.pk)


def test_gold_item_comes_once_to_each_who_has_not_seen_it_and_scores_them(
    analyst: Person, case: Case, run: Run, ann: Annotator, bob: Annotator, boss: Annotator
) -> None:
    Rules.objects.create(pk=1, gold_percent=100)
    gold = approved_correction(analyst, run, ann, bob)
    assert (bob.act("gold").status_code, boss.send(f"/review/items/{gold.pk}/gold").status_code) == (403, 200)
    ordinary = sent(analyst, scripted_run(analyst, case, None, "Any smoke?"))
    for person in (ann, bob, boss):
        assert (person.take()["id"], person.finish("skip")) == (str(ordinary.pk), "open")
    careful, hasty = Annotator("careful"), Annotator("hasty")
    assert (careful.take()["question"], careful.item["gold"], careful.finish()) == (gold.question, False, "compared")
    hasty.take()
    hasty.edit("delete", step=1)
    assert "set the true verdict" in hasty.act("submit", leave_open=True).json()["detail"]
    hasty.edit("verdict", verdict="clear")
    hasty.finish(leave_open=True)
    assert careful.take()["id"] == str(ordinary.pk)
    scores = {person["name"]: person["gold"] for person in boss.get("/api/review/quality").json()["annotators"]}
    assert (scores["careful"], scores["hasty"]) == ({"count": 1, "of": 1}, {"count": 0, "of": 1})
    for path in ("/review/", "/review/?state=approved", "/review/quality/", "/review/new/"):
        assert boss.get(path).status_code == 200
