import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from tests.training.reviewed import trajectory
from tests.webapp.people import Person, work
from tool_runtime.home import home
from training.progress import Progress, Sample
from webapp.datasets import pool
from webapp.incidents.models import Case, Job
from webapp.retraining import registry, schedules, trainings
from webapp.retraining.models import Schedule, Training
from webapp.retraining.tasks import tick


@pytest.fixture(autouse=True)
def _scratch(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setenv("VTO_TRAINING_NICE", "0")  # or a busy machine would never get to it
    yield
    for name in ("datasets", "training"):
        shutil.rmtree(home() / name, ignore_errors=True)


def start(admin: Person, **plan: object) -> Training:
    return Training.objects.get(pk=admin.send("/training/jobs", **plan).json()["id"])


def states() -> list[str]:
    return list(Training.objects.order_by("id").values_list("state", flat=True))


def test_enough_approvals_freeze_a_dataset_and_start_one_job_at_a_time(admin: Person, case: Case) -> None:
    pool.put(trajectory("before"), case, admin.user)
    admin.send("/training/schedules", after_approvals=2)
    seen = []
    for number in range(4):
        pool.put(trajectory(number), case, admin.user)
        tick()
        work("ingest")
        seen.append(states())
    assert seen == [[], ["waiting"], ["queued"], ["queued"]]
    first = Training.objects.get()
    assert (first.version.card["items"], Job.objects.get().queue) == (3, "training")
    admin.send(f"/training/jobs/{first.pk}/cancel")
    tick()
    assert states() == ["cancelled", "waiting"]
    assert "After 2 new approvals" in admin.get("/training/").text


def test_missed_dates_start_one_job_and_a_schedule_that_is_off_none(admin: Person) -> None:
    numbers = [admin.send("/training/schedules", every="day").json()["id"] for _ in range(2)]
    admin.patch(f"/api/training/schedules/{numbers[1]}", {"enabled": False}, content_type="application/json")
    tick()
    assert states() == []
    Schedule.objects.update(next_at=timezone.now() - timedelta(days=3))
    tick()
    admin.send(f"/training/jobs/{Training.objects.get().pk}/cancel")
    tick()
    assert states() == ["cancelled"]


@pytest.mark.parametrize(
    ("every", "expected"),
    [("day", "2026-03-28T08:00Z"), ("sunday", "2026-03-29T07:00Z"), ("month", "2026-04-01T07:00Z")],
)
def test_the_calendar_keeps_local_time_across_a_change_of_the_clocks(every: str, expected: str) -> None:
    schedule = Schedule(every=every, at=time(9), zone="Europe/Paris")
    assert schedules.next_time(schedule, datetime.fromisoformat("2026-03-27T08:00Z")) == datetime.fromisoformat(
        expected
    )


def test_an_unchanged_pool_is_not_frozen_again(admin: Person, case: Case) -> None:
    pool.put(trajectory(1), case, admin.user)
    first = start(admin)
    work("ingest")
    assert start(admin).version == first.version
    pool.put(trajectory(1, answer="Another."), case, admin.user)
    assert start(admin).version != first.version


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"recipe": "mine.toml"}, "recipe must be one of"),
        ({"sft_steps": 0, "grpo_steps": 0}, "neither sft nor grpo"),
        ({"settings": '{"sft": {"rate": 1}}'}, "sft.rate"),
        ({"start_from": "playbook"}, "no weights"),
        ({"dataset": 7}, "no version 7"),
        ({"sandbox_weight": 0}, "nothing to freeze"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_with_the_cause(admin: Person, plan: dict, cause: str) -> None:
    assert cause in admin.send("/training/jobs", **plan).json()["detail"]
    assert not Training.objects.exists()


def test_a_job_that_fails_gives_its_cause_leaves_the_service_alone_and_can_be_resumed(
    admin: Person, case: Case
) -> None:
    pool.put(trajectory(1), case, admin.user)
    training = start(admin)
    work("ingest")
    (training.version.folder / "train.jsonl").write_text("")
    tick()
    work("training")
    assert "changed or removed since it was frozen" in admin.get(training.get_absolute_url()).text
    assert (states(), registry.in_service().name) == (["failed"], "playbook")
    assert admin.send(f"/training/jobs/{training.pk}/resume").json()["state"] == "queued"
    assert admin.send(f"/training/jobs/{training.pk}/resume").status_code == 409


def test_the_page_draws_progress_and_a_withdrawal_takes_the_rollouts_away(admin: Person, case: Case) -> None:
    pool.put(trajectory(1), case, admin.user)
    training = start(admin, sft_steps=0, grpo_steps=400)
    work("ingest")
    Training.objects.update(state="running")
    training.folder.mkdir(parents=True)
    samples = [Sample(question="<b>Fire?", turns=["Thought"], reward=1, right=True)]
    for step in range(1, 301):
        values = {"kl": step / 1000, "reward/tool": 0.0}
        line = Progress(stage="grpo", step=step, steps=400, values=values, seconds_left=600, samples=samples)
        line.append_to(trainings.job_of(training).progress_file)
    page = admin.get(training.get_absolute_url()).text
    for shown in ("KL to the SFT model", "Reward: tool", "Step 300 of 400, about 10 min left", "&lt;b&gt;Fire?"):
        assert shown in page
    admin.send(f"/training/jobs/{training.pk}/cancel")
    pool.withdraw_case(case.pk, "deleted")
    work()
    steps = admin.get(f"/api/training/jobs/{training.pk}/progress").json()["steps"]
    assert [step["samples"] for step in steps] == [[]] * 300


def test_a_job_runs_at_the_lowest_priority_and_is_stopped_when_its_worker_goes(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("VTO_TRAINING_NICE")
    job = [sys.executable, "-uc", "import os, signal; print(os.nice(0)); signal.pause()"]
    command = [sys.executable, "-m", "webapp.retraining.tether", tmp_path / "lock", *job]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as tether:
        assert tether.stdout.readline() == b"19\n"
        tether.stdin.close()
        assert tether.wait() == 143
