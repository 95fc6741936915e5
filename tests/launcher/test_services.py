"""The private Postgres and Redis."""

import os
import stat
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from webapp.launcher.errors import LaunchError
from webapp.launcher.ledger import Ledger
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.probes import postgres_fault, redis_fault
from webapp.launcher.supervisor import Supervisor


def test_records_outlive_a_restart_in_a_closed_home_with_a_long_odd_path(tmp_path: Path) -> None:
    home = tmp_path / ("a long folder's name " * 6) / "家"
    home.mkdir(mode=0o700, parents=True)
    with Supervisor(home) as supervisor:
        postgres = PrivatePostgres(home)
        postgres.start(supervisor)
        with psycopg.connect(postgres.url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT upper('é') AS letter")
    assert postgres_fault(postgres.url)

    moved = home.rename(tmp_path / "moved")
    with Supervisor(moved) as supervisor:
        postgres = PrivatePostgres(moved)
        postgres.start(supervisor)
        with psycopg.connect(postgres.url) as connection:
            assert connection.execute("SELECT letter FROM kept").fetchone() == ("É",)
    assert stat.S_IMODE(moved.stat().st_mode) == 0o700


def test_services_refuse_a_wrong_password(postgres_url: str, redis_url: str) -> None:
    for url, fault in ((postgres_url, postgres_fault), (redis_url, redis_fault)):
        assert fault(url) is None
        assert "password" in str(fault(url.replace(str(urlsplit(url).password), "wrong")))


@pytest.mark.usefixtures("postgres_url", "redis_url")
def test_services_listen_on_loopback_alone_and_never_as_root() -> None:
    processes = [psutil.Process(record.pid) for (record,) in Ledger(Path(os.environ["VTO_HOME"])).read()]
    assert len(processes) == 2
    for process in processes:
        assert 0 not in process.uids()
        assert {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}


def test_lost_password_is_named_and_not_replaced(tmp_path: Path) -> None:
    (tmp_path / "postgres" / "data").mkdir(parents=True)
    with pytest.raises(LaunchError, match="postgres-password back from a backup"):
        PrivatePostgres(tmp_path)
    assert not (tmp_path / "postgres-password").exists()
