"""Reach a home's database, dump it and load it."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from webapp.launcher.errors import LaunchError
from webapp.launcher.ledger import Ledger
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.programs import POSTGRES
from webapp.launcher.supervisor import Supervisor
from webapp.storage.base import BLOCK_BYTES

CLIENT = replace(POSTGRES, executables=("pg_dump", "pg_restore"), is_service=False)
SAME_ON_ANY_SERVER = ("--no-owner", "--no-privileges", "--no-tablespaces", "--no-comments")


@contextmanager
def started(home: Path) -> Iterator[str]:
    """The address of the outside Postgres, or of the private one, which runs meanwhile. Hold the home first."""
    if url := os.environ.get("DATABASE_URL"):
        yield url
        return
    ledger = Ledger(home)
    ledger.stop(ledger.read())
    with Supervisor(home) as supervisor:
        postgres = PrivatePostgres(home)
        postgres.start(supervisor)
        yield postgres.url


def major_of(url: str) -> int:
    with psycopg.connect(url) as connection:
        return connection.info.server_version // 10_000


def is_empty(url: str) -> bool:
    with psycopg.connect(url) as connection:
        tables = "SELECT FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
        return connection.execute(tables).fetchone() is None


def has_entry(url: str, custody_hash: str) -> bool:
    with psycopg.connect(url) as connection, suppress(psycopg.errors.UndefinedTable):
        return connection.execute("SELECT FROM custody_entry WHERE hash = %s", [custody_hash]).fetchone() is not None
    return False


def program(name: str, major: int) -> Path:
    """The server's own version where it is installed, since a newer one writes what that server cannot load."""
    if folder := CLIENT.of_major(major).find() or replace(CLIENT, oldest=(major, 0)).find():
        return folder / name
    raise LaunchError(f"This needs {name} {major} or newer. Install postgresql-client-{major}, or put it on PATH.")


def dump(url: str, snapshot: str) -> Iterator[bytes]:
    options = ["--format=custom", f"--snapshot={snapshot}", *SAME_ON_ANY_SERVER]
    return _output(program("pg_dump", major_of(url)), url, *options)


def load(url: str, path: Path, made_by: int) -> None:
    """All of it or nothing."""
    options = ["--single-transaction", *SAME_ON_ANY_SERVER, str(path.absolute())]
    list(_output(program("pg_restore", max(major_of(url), made_by)), url, *options))


def _output(path: Path, url: str, *options: str) -> Iterator[bytes]:
    """The password stays off the command line, which every user can read."""
    parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    env = os.environ | ({"PGPASSWORD": parts.pop("password")} if "password" in parts else {})
    argv = [str(path), "--no-password", f"--dbname={make_conninfo(**parts)}", *options]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as process:
            assert process.stdout
            try:
                while block := process.stdout.read(BLOCK_BYTES):
                    yield block
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            errors.seek(0)
            said = errors.read(1000).decode(errors="replace").strip()
            raise LaunchError(f"{path.name} failed: {said or f'it ended with {process.returncode}'}")
