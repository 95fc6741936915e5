"""What a worker makes of outages, deaths, hangs and its own restart. tests/faults has them on a real site."""

import errno
import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
import redis
from django.db import OperationalError, connection

from analysis.policies.endpoint import UnreachableError
from tests.webapp.people import Person, work
from tool_runtime import pulse
from tool_runtime.index.parts import index_part
from tool_runtime.tools import runner
from webapp.celery import app
from webapp.incidents import jobs, uploads
from webapp.incidents.models import Case, Job
from webapp.incidents.work import investigation, perform, worker
from webapp.outages import outage_behind

PATIENCE_S = 120
FULL = OSError(errno.ENOSPC, "No space left on device")


def raising(error: Exception) -> Callable[..., None]:
    def fail(*_: object, **__: object) -> None:
        raise error

    return fail


class Hands:
    """A worker whose jobs last until the test lets them end."""

    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self.worker, self.may_end, self._threads = worker.Worker(), threading.Event(), threads
        self._running: list[Future[None]] = []

    def perform(self, job: Job) -> None:
        self._taken.set_result(job.subject)
        assert self.may_end.wait(PATIENCE_S)
        jobs.held(job).delete()

    def take(self) -> str | None:
        """The subject of the job that a further thread takes."""

        def message() -> None:
            self.worker.work("proxy")
            connection.close()
            if not taken.done():
                taken.set_result(None)

        taken = self._taken = Future[str | None]()
        self._running.append(self._threads.submit(message))
        return taken.result(PATIENCE_S)

    def finish(self) -> None:
        self.may_end.set()
        for each in self._running:
            each.result(PATIENCE_S)
        self.may_end.clear()


@pytest.fixture
def hands(monkeypatch: pytest.MonkeyPatch) -> Iterator[Hands]:
    with ThreadPoolExecutor(4) as threads:
        made = Hands(threads)
        monkeypatch.setattr(worker, "perform", made.perform)
        yield made
        made.finish()


def queue(*subjects: str, kind: str = "transcode") -> None:
    for subject in subjects:
        jobs.enqueue_for(kind, subject, "proxy")


def test_playback_copy_passes_exports_that_take_long(hands: Hands) -> None:
    queue("long", "longer", kind="evidence.export")
    queue("copy")
    assert [hands.take() for _ in range(3)] == ["long", "copy", None]


def test_withdrawals_that_wait_for_a_freeze_leave_the_threads_to_an_alert(hands: Hands) -> None:
    queue("freeze", kind="datasets.freeze")
    queue("withdrawal", kind="datasets.withdraw")
    queue("alert", kind="watching.collect")
    assert [hands.take() for _ in range(3)] == ["freeze", "alert", None]


def test_job_that_was_in_two_dead_workers_runs_alone(hands: Hands) -> None:
    queue("first", "suspect", "last")
    Job.objects.filter(subject="suspect").update(deaths=1, worker="dead")
    assert [hands.take() for _ in range(3)] == ["first", None, None]
    hands.finish()
    assert [hands.take() for _ in range(2)] == ["suspect", None]
    assert Job.objects.get(subject="suspect").deaths == 2


def test_worker_does_not_take_over_from_itself_when_its_lease_runs_out(hands: Hands) -> None:
    queue("slow")
    hands.take()
    Job.objects.update(leased_until=None)
    assert hands.take() is None


def test_worker_that_is_stopped_hands_its_jobs_on_at_once_and_without_blame(hands: Hands) -> None:
    queue("under way", "next")
    hands.take()
    hands.worker.leave()
    assert hands.take() is None
    job = jobs.claim("proxy")
    assert (job.subject, job.deaths, job.hangs) == ("under way", 0, 0)


def test_only_the_job_that_stands_still_is_blamed_for_a_hang(hands: Hands, monkeypatch: pytest.MonkeyPatch) -> None:
    queue("hung", "alive")
    hands.take()
    later = pulse.monotonic() + 3600
    monkeypatch.setattr(pulse, "monotonic", lambda: later)
    hands.take()
    hands.worker.leave()
    assert dict(Job.objects.values_list("subject", "hangs")) == {"hung": 1, "alive": 0}


def test_run_that_hung_twice_fails_and_names_the_tool(analyst: Person, case: Case, calm: bytes) -> None:
    analyst.upload(case, "calm.mp4", calm)
    run = analyst.ask(case)
    work("ingest")
    case.runs.update(decision={"tool": "detect_fire_smoke"})
    run.jobs.update(hangs=perform.MOST_HANGS)
    work()
    run.refresh_from_db()
    assert (run.state, run.verdict) == ("failed", "")
    assert run.error == "work on it stood still for 30 minutes, 2 times, so it was set aside (during detect_fire_smoke)"


def test_reading_video_is_a_sign_of_life(analyst: Person, case: Case, calm: bytes) -> None:
    media = analyst.upload(case, "calm.mp4", calm + b"\0\0\0\x08free").media
    with (heard := pulse.Pulse()).listening():
        heard.at = 0
        index_part(media, 0)
    assert heard.at


def test_tool_that_meets_a_full_disk_waits_and_says_so(
    analyst: Person, case: Case, calm: bytes, monkeypatch: pytest.MonkeyPatch
) -> None:
    analyst.upload(case, "calm.mp4", calm)
    run = analyst.ask(case)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "cached_value", raising(FULL))
        work()
    assert not run.steps.exists()
    assert "goes on by itself: the server&#x27;s disk is full" in analyst.get(run.get_absolute_url()).text
    Job.objects.update(leased_until=None)
    work()
    assert analyst.get(f"/api/runs/{run.pk}").json()["verdict"] == "clear"
    assert "held up" not in analyst.get(run.get_absolute_url()).text


def test_question_fails_with_the_cause_when_the_model_server_stays_away(
    analyst: Person, case: Case, calm: bytes, monkeypatch: pytest.MonkeyPatch
) -> None:
    analyst.upload(case, "calm.mp4", calm)
    run = analyst.ask(case)
    monkeypatch.setattr(investigation, "investigate", raising(UnreachableError("the model server did not answer")))
    tries = 0
    while Job.objects.update(leased_until=None):
        work()
        tries += 1
    run.refresh_from_db()
    assert (run.state, run.error) == ("failed", "the model server did not answer")
    assert tries == perform.MOST_WAITS_FOR_A_MODEL + 1


def test_chunk_that_meets_a_full_disk_is_refused_in_plain_words(
    analyst: Person, case: Case, monkeypatch: pytest.MonkeyPatch
) -> None:
    file = analyst.begin(case, "gate.mp4", 5)
    monkeypatch.setattr(uploads, "receive", raising(FULL))
    response = analyst.chunk(file, 0, b"bytes")
    assert (response.status_code, response.json()["detail"][:25]) == (507, "The server's disk is full")


def test_value_that_postgres_will_never_take_is_no_outage() -> None:
    with pytest.raises(OperationalError, match="too large") as refusal, connection.cursor() as cursor:
        cursor.execute("SELECT repeat('ab', 2000000000)")
    assert outage_behind(refusal.value) is None


def test_message_acknowledged_while_redis_is_away_leaves_room_for_the_next(monkeypatch: pytest.MonkeyPatch) -> None:
    with app.connection_for_read() as broker, broker.SimpleQueue("messages") as messages:
        messages.consumer.qos(prefetch_count=1)
        messages.put("first")
        message = messages.get(timeout=PATIENCE_S)
        with monkeypatch.context() as patch:
            patch.setattr(redis.client.Pipeline, "execute", raising(redis.ConnectionError()))
            message.ack_log_error(logging.getLogger(__name__), broker.connection_errors)
        assert messages.channel.qos.can_consume()


def test_one_dead_connection_has_the_whole_pool_replaced(monkeypatch: pytest.MonkeyPatch) -> None:
    connection.close()
    with ExitStack() as stack:
        pids = [stack.enter_context(connection.pool.connection()).info.backend_pid for _ in range(8)]
    with psycopg.connect(**connection.get_connection_params()) as other:
        other.execute("SELECT pg_terminate_backend(pid, 60000) FROM unnest(%s::int[]) pid", [pids])
    monkeypatch.setattr("psycopg_pool.pool.sleep", raising(AssertionError("the pool paused")))
    for _ in pids:
        assert not Job.objects.exists()
        connection.close()
