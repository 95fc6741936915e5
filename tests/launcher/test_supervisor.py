"""Watching and stopping children, with the shell standing in for a server."""

import os
import signal
import subprocess
from functools import partial
from pathlib import Path

import psutil
import pytest

from webapp.launcher.command import Command
from webapp.launcher.errors import LaunchError, Stopped
from webapp.launcher.ledger import Ledger
from webapp.launcher.processes import ProcessRecord, is_alive
from webapp.launcher.readiness import worker_was_up
from webapp.launcher.site_home import publish
from webapp.launcher.supervisor import Supervisor
from webapp.operations import presence
from webapp.operations.roles import machine


def shell(name: str, script: str, folder: Path, grace_s: float = 60) -> Command:
    return Command(name, ["/bin/sh", "-c", script], cwd=folder, grace_s=grace_s)


def written_pid(supervisor: Supervisor, path: Path) -> psutil.Process:
    assert supervisor.wait_until(lambda: path.exists() and path.read_text().endswith("\n"), 60)
    return psutil.Process(int(path.read_text()))


def test_child_that_ignores_the_request_is_killed_with_what_it_started(tmp_path: Path) -> None:
    with Supervisor(tmp_path) as supervisor:
        supervisor.start(shell("deaf", "trap '' TERM; sleep 600 & echo $! > pid; wait", tmp_path, grace_s=0.1))
        grandchild = written_pid(supervisor, tmp_path / "pid")
        child = psutil.Process(grandchild.ppid())
    assert not is_alive(child)
    assert not is_alive(grandchild)


def test_later_children_stop_before_those_that_they_depend_on(tmp_path: Path) -> None:
    with Supervisor(tmp_path) as supervisor:
        for name, linger_s in (("database", 0), ("worker", 0.2)):
            script = f"trap 'sleep {linger_s}; echo {name} >> order; exit' TERM; sleep 600 & echo $! > {name}; wait"
            supervisor.start(shell(name, script, tmp_path))
            written_pid(supervisor, tmp_path / name)
    assert (tmp_path / "order").read_text().split() == ["worker", "database"]


def test_death_during_start_up_is_reported_with_the_last_words_of_this_run(tmp_path: Path) -> None:
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "web.log").write_text("yesterday's trouble\n")
    with Supervisor(tmp_path) as supervisor:
        supervisor.start(shell("web", "echo no room >&2; exit 3", tmp_path))
        with pytest.raises(LaunchError, match=r"`web` exited with status 3 .*web\.log\n +no room$"):
            supervisor.wait_until(lambda: False, 60)


def test_worker_that_a_job_kills_while_the_site_starts_is_started_again(tmp_path: Path, redis_url: str) -> None:
    (tmp_path / "run").mkdir()
    publish(tmp_path, {"REDIS_URL": redis_url})
    with Supervisor(tmp_path) as supervisor:
        supervisor.start(shell("ingest", "sleep 600", tmp_path))
        worker, was_up = supervisor.child("ingest"), partial(worker_was_up, tmp_path)

        def die(state: presence.State) -> bool:
            pid = worker.process.pid
            report = presence.Process(machine=machine(), home=str(tmp_path), role="ingest", pid=pid, state=state)
            presence.announce(redis_url, report)
            worker.process.kill()
            return supervisor.wait_until(lambda: worker.process.pid != pid, 60, was_up=was_up)

        assert die("up")
        assert Ledger(tmp_path).running() == ["ingest"]
        with pytest.raises(LaunchError, match="while the site was starting"):
            die("loading")
    presence.withdraw(redis_url, tmp_path)


def test_child_that_keeps_dying_is_restarted_ever_more_slowly_while_the_others_run(tmp_path: Path) -> None:
    said: list[str] = []

    def say(text: str) -> None:
        said.append(text)
        if "again in 2 s" in text:
            raise Stopped

    with Supervisor(tmp_path) as supervisor:
        supervisor.start(shell("web", "sleep 600", tmp_path), shell("agent", "echo run | tee -a runs; false", tmp_path))
        with pytest.raises(Stopped):
            supervisor.keep_running(say)
        assert supervisor.child("web").process.poll() is None
    assert (tmp_path / "runs").read_text().count("run") == len(said) >= 4
    assert said[-1].endswith("agent.log\n    run")


def test_child_on_demand_runs_only_when_wanted_and_is_never_given_up(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("webapp.launcher.supervisor.ON_DEMAND_PAUSE_S", 0)
    said: list[str] = []

    def is_wanted() -> bool:
        if len(said) > 4:
            raise Stopped
        return True

    with Supervisor(tmp_path) as supervisor:
        supervisor.start(shell("web", "sleep 600", tmp_path))
        supervisor.on_demand(shell("idle", "touch idle", tmp_path), lambda: False)
        supervisor.on_demand(shell("watch", "exit 1", tmp_path), is_wanted)
        with pytest.raises(Stopped):
            supervisor.keep_running(said.append)
    assert not (tmp_path / "idle").exists()


def test_stranger_that_got_a_recorded_id_is_left_alone(tmp_path: Path) -> None:
    with subprocess.Popen(["sleep", "600"]) as stranger:
        try:
            long_ago = psutil.Process(os.getpid()).create_time() - 3600
            record = ProcessRecord(
                name="web", pid=stranger.pid, started=long_ago, stop_signal=signal.SIGTERM, grace_s=1
            )
            Ledger(tmp_path).stop([[record]])
            assert stranger.poll() is None
        finally:
            stranger.kill()
