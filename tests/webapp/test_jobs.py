"""Leases, takeovers and cancelling."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.db import transaction
from django.db.models.signals import post_save
from django.utils import timezone
from redis import Redis

from tests.webapp.people import Person, work
from tool_runtime.errors import ModelError
from webapp.incidents import jobs
from webapp.incidents.models import Case, Job, Step
from webapp.incidents.work import ingest
from webapp.incidents.work.perform import MOST_DEATHS, perform
from webapp.incidents.work.worker import wake_for_missed


class Killed(BaseException):
    pass


@contextmanager
def after_each_step(action: Callable[[], object]) -> Iterator[None]:
    def saved(**_: object) -> None:
        transaction.on_commit(action)

    post_save.connect(saved, Step)
    try:
        yield
    finally:
        post_save.disconnect(saved, Step)


def expire_leases() -> None:
    Job.objects.exclude(leased_until=None).update(leased_until=timezone.now() - jobs.LEASE)


def claimed(queue: str) -> Job:
    job = jobs.claim(queue)
    assert job
    return job


def test_killed_run_resumes_from_its_last_step(analyst: Person, case: Case, fire: bytes) -> None:
    def kill() -> None:
        raise Killed

    analyst.upload(case, "yard.mp4", fire)
    run = analyst.ask(case)
    with after_each_step(kill), pytest.raises(Killed):
        work()
    first = run.steps.get()
    assert jobs.claim("agent") is None
    expire_leases()
    work()
    undisturbed = analyst.ask(case)
    work()
    run.refresh_from_db()
    assert (run.verdict, run.steps.first()) == ("incident", first)
    assert list(run.steps.values_list("number", "tool")) == list(undisturbed.steps.values_list("number", "tool"))


def test_cancelled_run_stores_nothing_more_and_still_shows_what_it_found(
    analyst: Person, case: Case, fire: bytes
) -> None:
    analyst.upload(case, "yard.mp4", fire)
    run = analyst.ask(case)
    with after_each_step(lambda: analyst.send(f"/runs/{run.pk}/cancel")):
        work()
    run.refresh_from_db()
    assert (run.state, run.verdict, run.steps.count()) == ("cancelled", "", 1)
    assert b"Hazards found before it stopped" in analyst.get(run.get_absolute_url()).content
    assert analyst.send(f"/runs/{run.pk}/cancel").status_code == 409


def test_worker_that_lost_its_lease_stores_nothing(analyst: Person, case: Case, calm: bytes) -> None:
    file = analyst.upload(case, "calm.mp4", calm)
    slow = claimed("ingest")
    expire_leases()
    successor = claimed("ingest")
    perform(slow)
    assert list(file.jobs.all()) == [successor]
    perform(successor)
    assert file.jobs.filter(kind=Job.Kind.INDEX).count() == 1


def test_heartbeat_keeps_the_lease(analyst: Person, case: Case, monkeypatch: pytest.MonkeyPatch) -> None:
    analyst.upload(case, "gate.mp4", b"bytes")
    job = claimed("ingest")
    expire_leases()
    monkeypatch.setattr(jobs, "HEARTBEAT_S", 0.01)
    with jobs.heartbeat(job):
        for _ in range(3000):
            if not jobs.unclaimed().exists():
                break
            time.sleep(0.01)
    assert jobs.claim("ingest") is None


def test_file_that_keeps_killing_its_worker_is_set_aside(analyst: Person, case: Case, calm: bytes) -> None:
    file = analyst.upload(case, "calm.mp4", calm)
    for _ in range(MOST_DEATHS):
        claimed("ingest")
        expire_leases()
    work()
    file.refresh_from_db()
    assert (file.state, "set aside" in file.cause) == ("failed", True)


def test_indexing_that_failed_can_be_tried_again(
    analyst: Person, case: Case, calm: bytes, monkeypatch: pytest.MonkeyPatch
) -> None:
    def broken(*_: object) -> None:
        raise ModelError("the embedder cannot be loaded")

    file = analyst.upload(case, "calm.mp4", calm)
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "index_part", broken)
        work()
    assert analyst.get(f"/api/files/{file.pk}").json()["error"] == "calm.mp4: the embedder cannot be loaded"
    analyst.send(f"/files/{file.pk}/retry")
    work()
    assert analyst.get(f"/api/files/{file.pk}").json()["state"] == "ready"


def test_short_file_overtakes_a_long_one(analyst: Person, case: Case, calm: bytes, tmp_path: Path) -> None:
    source = "-f lavfi -i color=gray:size=64x64:rate=1:duration=400 -g 2"
    subprocess.run(["ffmpeg", "-v", "error", *source.split(), tmp_path / "long.mp4"], check=True)
    long = analyst.upload(case, "long.mp4", (tmp_path / "long.mp4").read_bytes())
    perform(claimed("ingest"))
    short = analyst.upload(case, "short.mp4", calm)
    while short.state != "ready":
        perform(claimed("ingest"))
        short.refresh_from_db()
    long.refresh_from_db()
    assert long.parts_done == 1 < long.part_count


def test_work_is_announced_again_after_redis_is_emptied(analyst: Person, case: Case, redis_url: str) -> None:
    analyst.upload(case, "gate.mp4", b"bytes")
    with Redis.from_url(redis_url) as broker:
        assert broker.llen("ingest") == 1
        broker.flushall()
        wake_for_missed(["ingest", "agent"])
        assert broker.llen("ingest") == 1
