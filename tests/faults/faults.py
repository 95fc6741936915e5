"""Eight faults. Each strikes as its `with` begins, and what lasts of it is mended at the end.

It is given the activities to aim at, and yields what tells that it has been felt once they are let go.
"""

import errno
import os
import shutil
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

import psutil
from celery import Celery
from redis import Redis, RedisError

from tests.faults.activities import Activity
from tests.faults.gates import put_clock_forward
from tests.faults.stack import HANG_LIMIT_S, LEASE_S, WORKERS, Stack
from webapp.launcher.probes import postgres_fault
from webapp.launcher.processes import is_alive

Felt = Callable[[], object]
Fault = Callable[[Stack, Sequence[Activity]], AbstractContextManager[Felt]]


@contextmanager
def kill_worker(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    for role in _workers(targets):
        _end(stack, stack.process(role), signal.SIGKILL)
    yield lambda: True


@contextmanager
def kill_web(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    _end(stack, stack.process("web"), signal.SIGKILL)
    yield lambda: True


@contextmanager
def empty_redis(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    def is_empty() -> bool:
        with suppress(RedisError):
            return not redis.exists("before")
        return False

    with Redis.from_url(stack.settings["REDIS_URL"]) as redis:
        redis.set("before", 1)
        with _kept_down(stack, "redis", signal.SIGKILL):
            yield _after(1)
        stack.wait_until(is_empty, "Redis to come back empty")


@contextmanager
def restart_postgres(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    """With no checkpoint, as in a crash, and for longer than a lease."""
    with _kept_down(stack, "postgres", signal.SIGQUIT):
        yield _after(LEASE_S + 1)
    _wait_for_postgres(stack)


@contextmanager
def fill_disk(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    """The whole home's: Postgres, the logs and the launcher's own files are on it too."""
    assert stack.has_own_disk
    filler = stack.site.home.with_name("filler")

    def fill() -> None:
        with filler.open("ab") as file:
            try:
                os.posix_fallocate(file.fileno(), file.tell(), max(shutil.disk_usage(filler).free, 1))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def is_felt() -> bool:
        """By every job, or by Postgres, which then can record nothing."""
        fill()
        return (jobs := stack.jobs()) is None or all(job["waits"] for job in jobs) or postgres_is_slow()

    postgres_is_slow = _after(20 * LEASE_S)
    fill()
    try:
        yield is_felt
    finally:
        filler.unlink()
    _wait_for_postgres(stack)


@contextmanager
def deliver_twice(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    """Each queue gets its message twice more, and the jobs in hand go to a second thread while the first lives."""
    queues = sorted(_workers(targets))
    held = {each: each.gate.holding() for each in targets if each.role in ("ingest", "agent")}
    stack.sql(
        "UPDATE incidents_job SET attempts = attempts + 1, worker = '', leased_until = NULL "
        "WHERE queue <> 'training' RETURNING id"
    )
    with Celery(broker=stack.settings["REDIS_URL"], set_as_current=False, fixups=[]) as celery:
        for queue in queues * 2:
            celery.send_task("webapp.incidents.tasks.work", [queue], queue=queue)
    if len(targets) > 1:
        twins = [each for each in held if each.role == "agent"]
        stack.wait_until(lambda: all(each.gate.holding() > held[each] for each in twins), "a second thread on each job")
    yield lambda: True


@contextmanager
def hang_tool(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    """The work stops for good in the middle of a call, and its worker's clock passes the limit."""
    workers = [stack.process(role) for role in _workers(targets)]
    for target in targets:
        if target.role in WORKERS:
            target.gate.hang()

    def have_ended() -> bool:
        for worker in workers:
            put_clock_forward(stack.gates, worker.pid, HANG_LIMIT_S)
        time.sleep(LEASE_S / 3)
        return not any(map(is_alive, workers))

    stack.wait_until(have_ended, "the workers to give up on what hangs")
    yield lambda: True


@contextmanager
def cut_off_model(stack: Stack, targets: Sequence[Activity]) -> Iterator[Felt]:
    def is_felt() -> bool:
        return sum("the model server" in job["held_up"] or job["waits"] > 0 for job in stack.jobs() or ()) >= askers

    askers = sum(target.role == "agent" for target in targets)
    stack.model.is_cut_off = True
    try:
        yield is_felt
    finally:
        stack.model.is_cut_off = False


FAULTS: dict[str, Fault] = {
    "kill_web": kill_web,
    "empty_redis": empty_redis,
    "restart_postgres": restart_postgres,
    "deliver_twice": deliver_twice,
    "cut_off_model": cut_off_model,
    "fill_disk": fill_disk,
    "kill_worker": kill_worker,
    "hang_tool": hang_tool,
}


def _workers(targets: Sequence[Activity]) -> set[str]:
    return {target.role for target in targets} & set(WORKERS)


def _end(stack: Stack, process: psutil.Process, how: signal.Signals) -> None:
    process.send_signal(how)
    stack.wait_until(lambda: not is_alive(process), "a process to end")


@contextmanager
def _kept_down(stack: Stack, name: str, how: signal.Signals) -> Iterator[None]:
    """The launcher is paused, or it would have the service back before anyone missed it."""
    process = stack.process(name)
    stack.site.process.send_signal(signal.SIGSTOP)
    try:
        _end(stack, process, how)
        yield
    finally:
        stack.site.process.send_signal(signal.SIGCONT)


def _wait_for_postgres(stack: Stack) -> None:
    stack.wait_until(lambda: not postgres_fault(stack.settings["DATABASE_URL"]), "Postgres")


def _after(seconds: float) -> Felt:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end
