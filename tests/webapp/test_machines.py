"""Several machines on one database."""

import io
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from psycopg.conninfo import make_conninfo

from tests.streams import eventually
from tests.webapp.people import Person
from webapp.celery import app
from webapp.launcher.readiness import site_fault
from webapp.launcher.site_home import publish
from webapp.operations import leading, locks, reporting
from webapp.operations.leading import Lead
from webapp.operations.scheduler import Scheduler

HOLDERS = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted"


@pytest.fixture
def states(monkeypatch: pytest.MonkeyPatch) -> list[str]:
    """What the contenders report, kept out of the Redis that later tests use."""
    reported: list[str] = []
    monkeypatch.setattr(leading, "RENEW_S", 0.02)
    monkeypatch.setattr(reporting, "keep_reporting", lambda _, state: reported.append(state))
    return reported


@pytest.fixture
def contend(states: list[str]) -> Iterator[Callable[[], Lead]]:
    leads: list[Lead] = []

    def contend() -> Lead:
        leads.append(Lead("watch"))
        return leads[-1]

    yield contend
    for lead in leads:
        lead.resign()


@pytest.fixture
def behind() -> Iterator[None]:
    call_command("migrate", "sessions", "zero", verbosity=0)
    yield
    call_command("migrate", "sessions", verbosity=0)


def upgrade() -> str:
    try:
        call_command("upgrade", stdout=(said := io.StringIO()))
    finally:
        connection.close()
    return said.getvalue()


def test_standby_takes_over_only_when_the_leader_ends(contend: Callable[[], Lead], states: list[str]) -> None:
    first = contend()
    eventually(lambda: first.is_ours)
    second = contend()
    eventually(lambda: states.count("standby") > 2)
    assert not second.is_ours
    first.resign()
    eventually(lambda: second.is_ours)


def test_leader_goes_on_while_cut_off_and_yields_if_another_took_over(
    contend: Callable[[], Lead], monkeypatch: pytest.MonkeyPatch
) -> None:
    lead = contend()
    eventually(lambda: lead.is_ours)
    refusals: list[None] = []

    def refuse() -> None:
        refusals.append(None)
        raise psycopg.OperationalError

    with locks.connect() as other:
        with monkeypatch.context() as cut_off:
            cut_off.setattr(locks, "connect", refuse)
            other.execute(f"SELECT pg_terminate_backend(pid) FROM ({HOLDERS}) holders")
            eventually(lambda: len(refusals) > 1)
            assert lead.is_ours
            eventually(lambda: locks.take(other, "watch"))
        eventually(lambda: not lead.is_ours)


def test_leader_is_not_ousted_by_its_own_lost_session(
    contend: Callable[[], Lead], states: list[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    connect, lost = locks.connect, locks.connect()
    execute = lost.execute

    def cut_off(query: str, *parameters: object) -> object:
        if query == "SELECT 1":
            raise psycopg.OperationalError
        return execute(query, *parameters)

    monkeypatch.setattr(lost, "execute", cut_off)
    sessions = [nullcontext(lost)]  # Postgres is not told that it has ended
    monkeypatch.setattr(locks, "connect", lambda: sessions.pop() if sessions else connect())
    with closing(lost):
        contend()
        eventually(lambda: len(states) > 1)
    assert states[:2] == ["up", "up"]


def test_leader_that_hangs_forfeits(contend: Callable[[], Lead], monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(leading, "FORFEIT_AFTER_S", 0.3)
    monkeypatch.setattr(leading, "RENEW_S", 3600)
    hung = contend()
    eventually(lambda: hung.is_ours)
    with locks.connect() as other:
        eventually(lambda: locks.take(other, "watch"))


def test_scheduler_on_standby_sends_nothing(states: list[str], tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    sent: list[object] = []
    scheduler = Scheduler(app, schedule_filename=str(tmp_path / "schedule"))
    scheduler.add(name="often", task="webapp.incidents.tasks.recover", schedule=0.001)
    monkeypatch.setattr(scheduler, "apply_entry", lambda entry, producer: sent.append(entry))
    with locks.connect() as leader:
        assert locks.take(leader, "beat")
        eventually(lambda: (scheduler.tick(), states.count("standby") > 2)[1])
        assert not sent
    eventually(lambda: (scheduler.tick(), sent)[1])
    scheduler._lead.resign()
    scheduler.close()


def test_machines_that_start_together_migrate_once(behind: None) -> None:
    with ThreadPoolExecutor(3) as machines:
        said = [machines.submit(upgrade) for _ in range(3)]
    assert sorted("Applying sessions.0001" in each.result() for each in said) == [False, False, True]


def test_database_is_not_changed_under_an_older_release(behind: None) -> None:
    reporting.report("agent")
    with pytest.raises(CommandError, match="older one is still using: agent on "):
        upgrade()
    assert "django_session" not in connection.introspection.table_names()


def test_database_of_a_newer_release_is_refused() -> None:
    recorder = MigrationRecorder(connection)
    recorder.record_applied("incidents", "9999_later")
    try:
        with pytest.raises(CommandError, match=r"newer release than this one \(it has incidents.9999_later\)"):
            upgrade()
    finally:
        recorder.record_unapplied("incidents", "9999_later")


def test_machine_is_unwell_while_a_camera_lacks_its_watcher(
    admin: Person, postgres_url: str, redis_url: str, tmp_path: Path
) -> None:
    database = make_conninfo(postgres_url, dbname=connection.settings_dict["NAME"])
    publish(tmp_path, {"DATABASE_URL": database, "REDIS_URL": redis_url, "VTO_ONLY": "watch"})
    assert site_fault(tmp_path) is None
    (tmp_path / "drop").mkdir()
    assert (
        admin.send("/live/sources", name="Drop", address=str(tmp_path / "drop"), recipients=["admin"]).status_code
        == 201
    )
    assert site_fault(tmp_path) == "watch: down"
