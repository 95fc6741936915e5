from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from django.test import Client
from pytest_django import Settings

from tests.webapp import cameras
from tests.webapp.evidence import ready_file
from tests.webapp.people import FIRE, Person, work
from webapp.accounts.models import ApiToken
from webapp.custody.models import Entry
from webapp.evidence.models import Export
from webapp.guard import quotas, rate
from webapp.guard.models import Quotas
from webapp.incidents import runs
from webapp.incidents.access import open_case
from webapp.incidents.models import Case, File
from webapp.watching import alerts

GB = 10**9
AT_ONCE = 8


@pytest.fixture(autouse=True)
def _a_large_disk(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("webapp.incidents.uploads._check_room", lambda file: None)


def in_parallel(person: Person, request: Callable[[Case], tuple[str, dict[str, object]]]) -> Counter[int]:
    """Each into a case of its own, so that no case's lock puts them in line."""
    cases = [open_case(person.user, str(number)) for number in range(AT_ONCE)]
    for case in cases:
        ready_file(case, "gate.mp4", b"bytes")
    headers = {"Authorization": f"Bearer {ApiToken.issue(person.user, 'script')}"}

    client = Client(headers=headers)
    client.get("/api/cases")  # its first request loads the middleware, which would spread the others out

    def status(case: Case) -> int:
        path, body = request(case)
        try:
            return client.post(f"/api{path}", body, content_type="application/json").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return Counter(pool.map(status, cases))


@pytest.mark.parametrize(
    ("path", "body", "refusal"),
    [
        ("/cases/{}/files", {"name": "long.mp4", "size_bytes": GB}, 422),
        ("/cases/{}/runs", {"question": FIRE}, 409),
        ("/cases/{}/calls", {"tool": "browse", "input": {"media": "gate.mp4"}}, 409),
        ("/cases/{}/exports", {"kind": "pdf"}, 409),
        ("/searches?wait_s=0", {"words": "van"}, 409),
    ],
)
def test_requests_at_once_cannot_pass_a_quota_together(
    analyst: Person, path: str, body: dict[str, object], refusal: int
) -> None:
    Quotas.objects.create(stored_gb=2, open_runs=2, open_exports=2, open_searches=2)
    assert in_parallel(analyst, lambda case: (path.format(case.pk), body)) == {201: 2, refusal: AT_ONCE - 2}


def test_file_past_the_quota_is_named_in_the_report_and_no_verdict_is_clear(
    analyst: Person, case: Case, calm: bytes
) -> None:
    Quotas.objects.create(stored_gb=1)
    analyst.upload(case, "calm.mp4", calm)
    refusal = analyst.send(f"/cases/{case.pk}/files", name="long.mp4", size_bytes=GB)
    assert "long.mp4: analyst already stores 0.0 GB of a quota of 1 GB" in refusal.json()["detail"]
    run = analyst.ask(case)
    work("ingest", "agent")
    run.refresh_from_db()
    assert run.verdict == "inconclusive"
    assert "Not examined at all: long.mp4 (analyst already stores" in run.answer


def test_upload_is_counted_once_and_resumes_under_a_lowered_quota(analyst: Person, case: Case) -> None:
    file = analyst.begin(case, "long.mp4", 2 * GB, "same")
    Quotas.objects.create(stored_gb=1)
    assert analyst.begin(case, "long.mp4", 2 * GB, "same") == file
    assert analyst.chunk(file, 0, b"bytes").status_code == 200
    assert analyst.get("/api/quotas").json()["your_bytes"] == 2 * GB


def test_room_is_each_persons_own_and_comes_back(analyst: Person, outsider: Person, case: Case) -> None:
    Quotas.objects.create(stored_gb=1, open_runs=1)
    case.members.add(outsider.user)
    file, run = analyst.begin(case, "first.mp4", GB), analyst.ask(case)
    outsider.begin(case, "second.mp4", GB)
    outsider.ask(case)
    analyst.send(f"/runs/{run.pk}/cancel")
    analyst.delete(f"/api/files/{file.pk}")
    analyst.begin(case, "third.mp4", GB)
    analyst.ask(case)
    assert quotas.stored_by_all() == {analyst.user.pk: GB, outsider.user.pk: GB}


def test_full_store_refuses_a_bundle_but_never_a_pdf(analyst: Person, case: Case) -> None:
    Quotas.objects.create(stored_gb=1)
    analyst.send(f"/cases/{case.pk}/exports", kind="bundle")
    Export.objects.update(state="done", size_bytes=2 * GB)
    assert "stores 2.0 GB" in analyst.send(f"/cases/{case.pk}/exports", kind="bundle").json()["detail"]
    assert analyst.send(f"/cases/{case.pk}/exports", kind="pdf").status_code == 201


def test_live_alert_is_neither_refused_nor_counted(analyst: Person, admin: Person, case: Case) -> None:
    Quotas.objects.create(stored_gb=1, open_runs=1)
    analyst.begin(case, "long.mp4", GB)
    alert = alerts.sighted(cameras.add(admin, analyst), cameras.seen())
    assert alert.case
    runs.ask(alert.case, alert.case.owner, FIRE)
    assert alert.case.files.get().state == File.State.INDEXING
    analyst.ask(case)
    assert quotas.stored_bytes(analyst.user) == GB


def test_runaway_script_is_slowed_while_its_owner_and_its_uploads_go_on(
    analyst: Person, admin: Person, case: Case, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(rate, "WINDOW_S", 3600)
    assert admin.send("/quotas", requests_per_minute=Quotas.LEAST_REQUESTS).status_code == 200
    assert Entry.objects.latest("number").facts == {"requests_per_minute": Quotas.LEAST_REQUESTS}
    script = Client(headers={"Authorization": f"Bearer {ApiToken.issue(analyst.user, 'script')}"})
    assert {script.get("/api/cases").status_code for _ in range(Quotas.LEAST_REQUESTS)} == {200}
    refusal = script.get("/api/cases")
    assert (refusal.status_code, int(refusal["Retry-After"]) > 0) == (429, True)
    assert "120 requests a minute" in refusal.json()["detail"]
    assert script.put(f"/api/cases/{case.pk}/files/gate.mp4", b"bytes").status_code == 201
    assert analyst.get("/").status_code == 200


def test_admin_past_the_rate_can_still_raise_it(admin: Person, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(rate, "WINDOW_S", 3600)
    Quotas.objects.create(requests_per_minute=Quotas.LEAST_REQUESTS)
    for _ in range(Quotas.LEAST_REQUESTS):
        admin.get("/api/cases")
    assert b"past the quota" in admin.get("/").content
    assert admin.get("/quotas/").status_code == admin.send("/quotas", requests_per_minute=500).status_code == 200
    assert admin.get("/").status_code == 200


def test_no_request_is_refused_for_want_of_redis(
    analyst: Person, settings: Settings, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    settings.REDIS_URL = f"unix://{tmp_path}/none"
    monkeypatch.setattr(rate, "_redis", rate._redis.__wrapped__)
    assert analyst.get("/api/cases").status_code == 200


def test_script_is_told_to_try_again_while_the_database_is_away(monkeypatch: pytest.MonkeyPatch) -> None:
    def away(secret: str) -> None:
        raise OperationalError

    monkeypatch.setattr(ApiToken, "user_of", away)
    answer = Client(raise_request_exception=False).get("/api/cases", headers={"Authorization": "Bearer vto_any"})
    assert (answer.status_code, "Retry-After" in answer) == (503, True)
