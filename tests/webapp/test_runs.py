import pytest
from django.utils import timezone

from analysis import records
from analysis.limits import MAX_QUESTION_CHARS
from tests.webapp.people import FIRE, Person, work
from webapp.incidents import runs, tasks
from webapp.incidents.models import Case, File, Run

JUNK = b"<html>Please sign in</html>"


def report_of(analyst: Person, run: Run) -> records.Run:
    work()
    return records.Run.model_validate(analyst.get(f"/api/runs/{run.pk}").json())


def test_question_asked_during_upload_waits_and_starts_by_itself(analyst: Person, case: Case, fire: bytes) -> None:
    file = analyst.begin(case, "yard.mp4", len(fire))
    run = analyst.ask(case)
    work()
    assert b"Waiting for footage" in analyst.get(run.get_absolute_url()).content
    analyst.chunk(file, 0, fire)
    report = report_of(analyst, run)
    assert (report.verdict, report.steps[0].tool) == ("incident", "detect_fire_smoke")
    assert any(finding.hazard == "fire" and 1 <= finding.start_s <= 4 for finding in report.findings)


def test_refused_file_keeps_a_run_from_being_clear_until_it_is_left_out(
    analyst: Person, case: Case, calm: bytes
) -> None:
    good = analyst.upload(case, "calm.mp4", calm)
    analyst.upload(case, "page.mp4", JUNK)
    whole, narrowed = analyst.ask(case), analyst.ask(case, files=[str(good.pk)])
    report = report_of(analyst, whole)
    assert (report.verdict, [gap.media for gap in report.not_examined]) == ("inconclusive", ["page.mp4"])
    assert report.answer.startswith("Not examined at all: page.mp4")
    assert report_of(analyst, narrowed).verdict == "clear"
    assert b"<strong>page.mp4</strong> Added later, or left out" in analyst.get(narrowed.get_absolute_url()).content


def test_refused_file_does_not_hide_an_incident(analyst: Person, case: Case, fire: bytes) -> None:
    analyst.upload(case, "yard.mp4", fire)
    analyst.upload(case, "page.mp4", JUNK)
    assert report_of(analyst, analyst.ask(case)).verdict == "incident"


def test_stalled_upload_is_reported_and_not_waited_for(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "calm.mp4", calm)
    analyst.begin(case, "stalled.mp4", 10)
    run = analyst.ask(case)
    work()
    File.objects.update(received_at=timezone.now() - runs.STALLED_AFTER)
    tasks.recover()
    report = report_of(analyst, run)
    assert report.verdict == "inconclusive"
    assert [(gap.media, gap.why) for gap in report.not_examined] == [("stalled.mp4", "the upload was not finished")]


def test_removing_the_awaited_upload_lets_the_run_start(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "calm.mp4", calm)
    mistake = analyst.begin(case, "mistake.mp4", 10)
    run = analyst.ask(case)
    work()
    analyst.delete(f"/api/files/{mistake.pk}")
    assert report_of(analyst, run).verdict == "clear"


def test_run_with_nothing_readable_fails_with_the_cause_and_no_verdict(analyst: Person, case: Case) -> None:
    analyst.upload(case, "page.mp4", JUNK)
    run = analyst.ask(case)
    work()
    answer = analyst.get(f"/api/runs/{run.pk}").json()
    assert (answer["state"], answer.get("verdict")) == ("failed", None)
    assert "page.mp4" in answer["error"]


def test_policy_that_cannot_load_fails_the_run_with_its_message(
    analyst: Person, case: Case, calm: bytes, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("VTO_POLICY", "nonsense")
    analyst.upload(case, "calm.mp4", calm)
    run = analyst.ask(case)
    work()
    page = analyst.get(run.get_absolute_url()).content.decode()
    assert "nothing is cleared" in page
    assert "Unknown policy" in page


def test_follow_up_is_read_in_the_light_of_the_earlier_run(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "gate.mp4", calm)
    analyst.upload(case, "yard.mp4", calm)
    first = analyst.ask(case, "Is there a fire in gate.mp4?")
    work()
    report = report_of(analyst, analyst.ask(case, "And in yard.mp4?", follows=str(first.pk)))
    assert [(step.tool, step.input["media"]) for step in report.steps] == [("detect_fire_smoke", "yard.mp4")]


@pytest.mark.parametrize("question", [" ", "x" * (MAX_QUESTION_CHARS + 1), "a\0b", "a\ud800"], ids=range(4))
def test_unusable_question_is_refused(analyst: Person, case: Case, question: str) -> None:
    analyst.begin(case, "gate.mp4", 10)
    assert analyst.send(f"/cases/{case.pk}/runs", question=question).status_code == 422


def test_empty_case_cannot_be_asked_about(analyst: Person, case: Case) -> None:
    assert analyst.send(f"/cases/{case.pk}/runs", question=FIRE).status_code == 422


def test_users_text_stays_text_on_every_page(analyst: Person, case: Case, fire: bytes) -> None:
    markup = "\"'><img src=x>"
    analyst.post(f"/cases/{case.pk}/title/", {"title": markup})
    analyst.upload(case, f"{markup}.mp4", fire)
    analyst.upload(case, f"{markup}.txt", JUNK)
    analyst.ask(case, f"Is there a fire? {markup}")
    work()
    for path in ("/", case.get_absolute_url(), f"/cases/{case.pk}/members/"):
        page = analyst.get(path).content.decode()
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page
