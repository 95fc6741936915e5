import shutil
from collections.abc import Iterator

import pytest
from django.test import Client

from tests.idle_model import idle_model
from tests.training.reviewed import fight
from tests.webapp.people import Person, work
from tool_runtime.home import home
from webapp.custody.models import Entry
from webapp.datasets import pool
from webapp.datasets.models import Item
from webapp.incidents import jobs
from webapp.incidents.changes import Conflict
from webapp.incidents.models import Case, Job
from webapp.incidents.work import investigation
from webapp.retraining import promotion, registry, serving
from webapp.retraining.models import Comparison, Policy, State, Switch


@pytest.fixture(scope="module")
def url() -> Iterator[str]:
    with idle_model() as url:
        yield url


@pytest.fixture(autouse=True)
def _scratch(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setenv("VTO_TRAINING_NICE", "0")  # or a busy machine would never get to it
    yield
    for name in ("datasets", "training"):
        shutil.rmtree(home() / name, ignore_errors=True)


def register(admin: Person, name: str, url: str) -> Policy:
    return Policy.objects.get(pk=admin.send("/policies", name=name, spec=url).json()["id"])


def passed(policy: Policy) -> Policy:
    fields = {"state": State.DONE, "passed": True, "questions": 500, "stamps": ["", ""]}
    Comparison.objects.create(candidate=policy, incumbent=registry.in_service(), **fields)
    return policy


def promote(admin: Person, policy: Policy, **body: str) -> None:
    assert admin.send(f"/policies/{policy.pk}/promote", **body).status_code == 202
    work("agent")


def test_the_gate_refuses_the_worse_passes_the_better_and_forgets_a_withdrawn_case(
    admin: Person, case: Case, url: str
) -> None:
    pool.put(fight("a", question="Was there a fight by the secret door?"), case, admin.user)
    Item.objects.update(side="test")
    admin.send("/datasets")
    work()
    idle, playbook = register(admin, "idle", url), registry.in_service()
    admin.send(f"/policies/{idle.pk}/comparisons", questions=15, promote=True)
    work("training", "agent")
    refused = idle.comparisons.get()
    assert (refused.state, refused.error, refused.passed, registry.in_service()) == ("done", "", False, playbook)
    assert (refused.result["questions"], len(refused.result["parts"])) == (16, 3)
    assert "secret door" in admin.get(refused.get_absolute_url()).text
    assert "significantly worse" in admin.get(refused.get_absolute_url()).text
    assert admin.send(f"/policies/{idle.pk}/promote").status_code == 409

    promote(admin, idle, reason="To see")
    kept = {path: path.read_bytes() for path in (home() / "training" / "outcomes").glob("*/*")}
    admin.send(f"/policies/{playbook.pk}/comparisons", questions=15, promote=True)
    work("training", "agent")
    assert registry.in_service() == playbook
    now = {path: path.read_bytes() for path in (home() / "training" / "outcomes").glob("*/*")}
    assert now.items() > kept.items()
    assert len(now) - len(kept) == 2  # only the endpoint played again
    for path in ("/policies/", playbook.get_absolute_url(), "/api/policies", f"/api/policies/comparisons/{refused.pk}"):
        assert admin.get(path).status_code == 200

    pool.withdraw_case(case.pk, "deleted")
    work()
    assert "secret door" not in str(list(Comparison.objects.values("result")))
    assert not [
        path for path in (home() / "training").rglob("*") if path.is_file() and b"secret door" in path.read_bytes()
    ]


def test_an_override_needs_a_reason_and_is_logged(admin: Person, url: str) -> None:
    idle = register(admin, "idle", url)
    assert "needs a reason" in admin.send(f"/policies/{idle.pk}/promote", reason=" ").json()["detail"]
    promote(admin, idle, reason="The vendor insists")
    [logged] = admin.get("/api/policies/switches").json()
    assert (logged["action"], logged["reason"], logged["by"]) == ("override", "The vendor insists", "admin")
    assert Entry.objects.filter(action="override policy", user="admin").exists()


def test_a_comparison_with_an_earlier_incumbent_promotes_nothing(admin: Person, url: str) -> None:
    first, second = passed(register(admin, "first", url)), passed(register(admin, "second", url))
    promote(admin, first)
    assert "first is in service now" in admin.send(f"/policies/{second.pk}/promote").json()["detail"]


def test_a_pass_lapses_when_a_newer_version_is_frozen(admin: Person, case: Case, url: str) -> None:
    policy = passed(register(admin, "first", url))
    pool.put(fight("a"), case, admin.user)
    admin.send("/datasets")
    work()
    assert "has been frozen since first passed" in admin.send(f"/policies/{policy.pk}/promote").json()["detail"]


def test_a_retired_policy_never_reaches_service(admin: Person, url: str) -> None:
    compared, loading = (passed(register(admin, name, url)) for name in ("compared", "loading"))
    admin.delete(f"/api/policies/{compared.pk}")
    with pytest.raises(Conflict, match="retired"):
        promotion.promote(compared, None)
    admin.send(f"/policies/{loading.pk}/promote")
    assert admin.delete(f"/api/policies/{loading.pk}").status_code == 409


def test_a_refusal_cannot_be_undone_by_asking_fewer_questions(admin: Person, url: str) -> None:
    policy = passed(register(admin, "first", url))
    assert admin.send(f"/policies/{policy.pk}/comparisons", questions=10).json()["questions"] == 500


def test_a_rollback_overtakes_a_promotion_that_is_still_loading(admin: Person, url: str) -> None:
    promote(admin, first := passed(register(admin, "first", url)))
    admin.send(f"/policies/{passed(register(admin, 'second', url)).pk}/promote")
    admin.send(f"/policies/{first.pk}/rollback")
    work()
    assert registry.in_service().name == "playbook"


def test_each_rollback_goes_one_promotion_further_back(admin: Person, url: str) -> None:
    for name in ("first", "second"):
        promote(admin, passed(register(admin, name, url)))
    seen = []
    for name in ("second", "second", "first", "playbook"):
        status = admin.send(f"/policies/{registry.named(name).pk}/rollback").status_code
        seen.append((status, registry.in_service().name))
    assert seen == [(200, "first"), (409, "first"), (200, "playbook"), (409, "playbook")]


def test_a_policy_that_cannot_load_is_not_put_in_service(admin: Person) -> None:
    with idle_model() as stopped:
        policy = passed(register(admin, "gone", stopped))
    promote(admin, policy)
    assert (registry.in_service().name, Switch.objects.get().state) == ("playbook", "failed")
    assert "did not answer" in admin.get("/policies/").text


def test_a_promoted_policy_that_is_down_does_not_stop_a_worker(admin: Person, caplog: pytest.LogCaptureFixture) -> None:
    with idle_model() as url:
        promote(admin, passed(register(admin, "gone", url)))
    serving.warm_in_service()
    assert "gone, which is in service, could not be loaded" in caplog.text


def test_a_resumed_run_keeps_its_policy_and_the_next_takes_the_new_one(
    admin: Person, analyst: Person, case: Case, calm: bytes, url: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    def die(*_: object) -> None:
        raise SystemExit

    analyst.upload(case, "calm.mp4", calm)
    run = analyst.ask(case)
    work("ingest")
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(investigation, "store", die)
        investigation.run_agent(jobs.claim("agent"))
    promote(admin, passed(register(admin, "idle", url)))
    Job.objects.update(leased_until=None)
    later, chosen = analyst.ask(case), analyst.ask(case, policy="playbook")
    work("agent")
    ended = [analyst.get(f"/api/runs/{each.pk}").json() for each in (run, later, chosen)]
    assert [(each["policy"], each["verdict"]) for each in ended] == [
        ("playbook", "clear"),
        ("idle", "inconclusive"),
        ("playbook", "clear"),
    ]


def test_analysts_choose_only_among_the_policies_offered(admin: Person, analyst: Person, case: Case, url: str) -> None:
    idle = register(admin, "idle", url)
    assert "no policy named 'idle'" in analyst.send(f"/cases/{case.pk}/runs", question="Fire?", policy="idle").text
    admin.patch(f"/api/policies/{idle.pk}", {"offered": True}, content_type="application/json")
    assert "idle" in analyst.get("/api/policies/choices").json()
    assert "<option>idle</option>" in analyst.get(case.get_absolute_url()).text
    admin.delete(f"/api/policies/{idle.pk}")
    assert "idle" not in analyst.get("/api/policies/choices").json()


def test_no_credentials_are_stored_or_shown(admin: Person, url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    secret = url.replace("//", "//me:s3cret@")
    assert admin.send("/policies", name="x", spec=secret).status_code == 422
    monkeypatch.setenv("VTO_POLICY", secret)
    assert (registry.in_service().name, registry.in_service().spec) == (f"VTO_POLICY={url}", "")


def test_only_admins_reach_training(admin: Person, analyst: Person) -> None:
    number = registry.in_service().pk
    for path in ("/training/", "/training/new/", "/policies/", f"/policies/{number}/"):
        assert [who.get(path).status_code for who in (admin, analyst, Client())] == [200, 403, 302]
    for path in ("/training/jobs", "/training/schedules", "/policies", "/policies/switches"):
        assert [who.get(f"/api{path}").status_code for who in (admin, analyst, Client())] == [200, 403, 401]
    for path in ("/training/jobs", "/policies", f"/policies/{number}/promote", f"/policies/{number}/rollback"):
        assert analyst.send(path).status_code == 403
