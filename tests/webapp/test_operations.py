"""The admin's page, the metrics and the log lines."""

import io
import json
import logging
import re
import time
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from pytest_django import Settings

from tests.webapp.people import Person, work
from tool_runtime.tools.runner import run_tool
from webapp.accounts.models import ApiToken, Link
from webapp.backups import history
from webapp.custody import log as custody
from webapp.incidents import jobs
from webapp.incidents.models import Case, Job, Run
from webapp.incidents.work import investigation
from webapp.launcher.ports import Port
from webapp.operations import presence, tally
from webapp.operations.roles import STANDING

TOKEN = "a token that only the scraper has"


@pytest.fixture(autouse=True)
def _scraper(settings: Settings, redis_url: str) -> None:
    settings.METRICS_TOKEN = TOKEN
    tally.hand_over(redis_url)
    presence.client(redis_url).delete(tally.KEY)


@pytest.fixture
def well(redis_url: str) -> None:
    for role in STANDING:
        announce(redis_url, role)


@pytest.fixture
def log(monkeypatch: pytest.MonkeyPatch) -> io.StringIO:
    console = next(handler for handler in logging.getLogger().handlers if handler.name == "console")
    monkeypatch.setattr(console, "stream", stream := io.StringIO())
    monkeypatch.setattr(console, "level", logging.INFO)
    return stream


def announce(url: str, role: str, **changes: object) -> None:
    usual = {
        "machine": "one",
        "home": "/data",
        "pid": 1,
        "state": "up",
        "disk_free_bytes": 10**11,
        "disk_bytes": 10**12,
    }
    presence.announce(url, presence.Process.model_validate({"role": role, "release": "1.0", **usual, **changes}))


def problems(admin: Person) -> list[str]:
    return admin.get("/api/operations").json()["problems"]


def scraped() -> dict[tuple[str, ...], float]:
    """Each sample's value, by its name and its labels' values in the order of their names."""
    text = Client().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).content.decode()
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(each.name, *(value for _, value in sorted(each.labels.items()))): each.value for each in samples}


def lines(log: io.StringIO) -> list[dict[str, object]]:
    return [json.loads(line) for line in log.getvalue().splitlines()]


def test_well_site_has_no_problem(admin: Person, well: None) -> None:
    assert problems(admin) == []
    assert b"Every role is running" in admin.get("/operations/").content


def test_only_admins_see_operations(analyst: Person) -> None:
    assert [analyst.get(path).status_code for path in ("/operations/", "/api/operations")] == [403, 403]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"state": "loading"}, "No agent process is ready, so questions are not answered. One is loading"),
        ({"machine": "two", "state": "failed"}, "The agent worker on two could not load its models"),
        ({"machine": "two", "disk_free_bytes": 10**10}, "is free for /data on two"),
        ({"machine": "two", "release": "1.1"}, "different releases (1.0, 1.1)"),
    ],
)
def test_problem_is_named(admin: Person, well: None, redis_url: str, changes: dict[str, object], said: str) -> None:
    announce(redis_url, "agent", **changes)
    (problem,) = problems(admin)
    assert said in problem
    assert said.encode() in admin.get("/operations/").content


def test_machines_with_different_models_are_a_problem(admin: Person, well: None, redis_url: str) -> None:
    announce(redis_url, "agent", models={"detector": "a@1", "embedder": "e@1"})
    announce(redis_url, "agent", machine="two", models={"detector": "b@1", "embedder": "e@1"})
    (problem,) = problems(admin)
    assert "different models as the detector" in problem


def test_lost_machine_is_named_while_another_keeps_the_site_healthy(
    admin: Person, well: None, redis_url: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    with monkeypatch.context() as earlier:
        earlier.setattr(presence, "_now", lambda _: time.time() - 60)
        announce(redis_url, "agent", machine="two")
    assert problems(admin) == ["The agent process on two has gone silent. Check that machine and its log."]
    assert Client().get("/healthz").json() == {"ok": True}


def test_evidence_without_a_sound_backup_is_a_problem(admin: Person, analyst: Person, case: Case, well: None) -> None:
    analyst.upload(case, "gate.mp4", b"bytes")
    assert problems(admin) == ["The site has never been backed up. Run vto backup each night."]
    custody.record(None, history.MADE, None, folder="/mnt/vto", files=3, size_bytes=5, faults=2)
    assert problems(admin) == ["The last backup found 2 files lost or changed. Its output names which."]
    assert b"/mnt/vto" in admin.get("/operations/").content


def test_page_and_metrics_work_without_redis(admin: Person, settings: Settings) -> None:
    settings.REDIS_URL = f"redis://127.0.0.1:{Port().release()}"
    assert b"Redis does not answer" in admin.get("/operations/").content
    assert scraped()["vto_service_up", "redis"] == 0


def test_queue_tells_running_from_waiting_and_put_off(admin: Person, well: None) -> None:
    now = timezone.now()
    soon, past = now + timedelta(hours=1), now - timedelta(minutes=20)
    for fields in (
        {"worker": "alive", "leased_until": soon, "created_at": now - timedelta(days=1)},
        {"worker": "dead", "leased_until": past, "created_at": past},
        {},
    ):
        Job.objects.create(kind="investigate", queue="agent", **fields)
    Job.objects.create(kind="open", queue="ingest", held_up="the disk is full", leased_until=soon)
    samples = scraped()
    assert [samples["vto_queue_jobs", "agent", state] for state in ("running", "waiting", "held_up")] == [1, 2, 0]
    assert [samples["vto_queue_jobs", "ingest", state] for state in ("running", "waiting", "held_up")] == [0, 0, 1]
    assert 1200 <= samples["vto_queue_oldest_seconds", "agent"] < 3600
    assert [problem[:24] for problem in problems(admin)] == ["1 ingest job is put off ", "The agent queue is 20 mi"]


def test_metrics_exist_only_for_their_own_token(admin: Person, settings: Settings) -> None:
    for given in ("", "Bearer é", f"Bearer {TOKEN}x", f"Bearer {ApiToken.issue(admin.user, 'script')}"):
        assert admin.get("/metrics", headers={"Authorization": given}).status_code == 404
    settings.METRICS_TOKEN = ""
    assert Client().get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_counts_that_are_handed_over_apart_add_up(redis_url: str) -> None:
    for seconds in (0.5, 3, 9000):
        facts = {"event": "tool", "tool": "zoom", "status": "found", "seconds": seconds}
        logging.getLogger("tool_runtime").info("zoom", extra={"facts": facts})
        tally.hand_over(redis_url)
    samples = scraped()
    buckets = [samples["vto_tool_seconds_bucket", bound, "found", "zoom"] for bound in ("0.1", "0.5", "5.0", "+Inf")]
    assert buckets == [0, 1, 2, 3]
    assert samples["vto_tool_seconds_sum", "found", "zoom"] == 9003.5


def test_jobs_tools_and_requests_are_counted_under_bounded_names(analyst: Person, case: Case, redis_url: str) -> None:
    analyst.upload(case, "notes.mp4", b"not a video")
    work("ingest")
    run_tool("a name that a model made up", {}, {})
    analyst.generic("BREW", "/no/such/page")
    tally.hand_over(redis_url)
    samples = scraped()
    assert samples["vto_job_seconds_count", "open", "refused", "ingest"] == 1
    assert samples["vto_tool_seconds_count", "failed", "unknown"] == 1
    assert samples["vto_request_seconds_count", "OTHER", "none", "404"] == 1
    assert not any(str(case.pk) in part for key in samples for part in key)


def test_alert_rules_name_metrics_that_exist(well: None) -> None:
    text = Client().get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).content.decode()
    rules = yaml.safe_load((Path(__file__).parents[2] / "docker/alerts.yaml").read_text())["groups"][0]["rules"]
    named = {name.removesuffix("_count") for rule in rules for name in re.findall(r"vto_\w+", rule["expr"])}
    assert named
    assert named <= {family.name for family in text_string_to_metric_families(text)}


def test_lines_of_a_job_carry_its_run_and_later_lines_do_not(
    analyst: Person, case: Case, log: io.StringIO, monkeypatch: pytest.MonkeyPatch
) -> None:
    def investigate(*_: object, **__: object) -> None:
        raise ValueError("https://camera:hunter2@host/feed?key=hunter2\nis broken")

    monkeypatch.setattr(investigation, "investigate", investigate)
    run = Run.objects.create(case=case, asked_by=analyst.user, question="Is there a fire?", state=Run.State.QUEUED)
    jobs.enqueue(Job.Kind.INVESTIGATE, run)
    work("agent")
    logging.getLogger("webapp").info("afterwards")
    fault, *_, ending, later = lines(log)
    assert fault["run"] == ending["run"] == str(run.pk)
    assert (fault["case"], ending["outcome"]) == (str(case.pk), "failed")
    assert "ValueError" in str(fault["error"])
    assert "run" not in later
    assert "hunter2" not in log.getvalue()


def test_line_of_a_request_has_its_id_and_its_case(analyst: Person, case: Case, log: io.StringIO) -> None:
    response = analyst.get(case.get_absolute_url())
    (line,) = lines(log)
    assert (line["request"], line["case"], line["status"]) == (response["X-Request-ID"], str(case.pk), 200)


def test_line_of_a_request_has_no_secret_of_its_address(log: io.StringIO) -> None:
    secret = Link.issue(Link.Purpose.INVITE, role="analyst").split("/")[-2]
    Client().get(f"/link/{secret}/?code={secret}")
    assert len(lines(log)) == 1
    assert secret not in log.getvalue()
