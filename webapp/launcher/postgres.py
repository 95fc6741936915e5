"""A private Postgres, with its data in the site's home."""

import os
import secrets
import shutil
import signal
import sys
from dataclasses import replace
from pathlib import Path

import psycopg

from webapp.launcher.account import service_account
from webapp.launcher.command import Command
from webapp.launcher.errors import LaunchError
from webapp.launcher.files import write_private
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.programs import POSTGRES, Program
from webapp.launcher.supervisor import Supervisor

NAME = "vto"
PASSWORD_FILE = "postgres-password"
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
START_LIMIT_S = 600.0  # recovery after a crash may be long


def postgres_for(home: Path) -> Program:
    """Only the major version that made a database can open it."""
    version = home / "postgres" / "data" / "PG_VERSION"
    return POSTGRES.of_major(int(version.read_text())) if version.exists() else POSTGRES


def stored_password(home: Path) -> str | None:
    """None in a home that has no database yet."""
    path = home / PASSWORD_FILE
    if path.exists():
        return path.read_text().strip()
    if (home / "postgres" / "data").exists():
        raise LaunchError(f"The database's password is gone. Put {path} back from a backup.")
    return None


def _new_password(home: Path) -> str:
    password = secrets.token_hex(24)
    write_private(home / PASSWORD_FILE, password)
    return password


class PrivatePostgres:
    """Its address is known from the moment that it is made, and it answers after `start`."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = home / "postgres"
        self._password = stored_password(home) or _new_password(home)
        self._port = Port()
        self._server = f"postgresql://{NAME}:{self._password}@{LOOPBACK}:{self._port.number}"
        self.url = f"{self._server}/{NAME}"

    def start(self, supervisor: Supervisor) -> None:
        programs = postgres_for(self._home).require()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        base, folder = self._way_in()
        if not (self._folder / "data").exists():
            self._create_cluster(supervisor, base, programs, folder)
        options = [f"--listen_addresses={LOOPBACK}", f"--port={self._port.release()}", "--unix_socket_directories="]
        supervisor.start(replace(base, argv=[programs / "postgres", "-D", folder / "data", *options]))
        if not supervisor.wait_until(self._create_database, START_LIMIT_S):
            raise LaunchError(f"Postgres does not answer. Its log is {supervisor.logs / 'postgres.log'}")

    def _way_in(self) -> tuple[Command, Path]:
        """How to run Postgres's programs, and the path by which they reach its folder.

        The service account may not pass through the home or the folders above it. So it inherits an open descriptor
        of its own folder, which Linux lets it use as a path, and no other folder has to be opened to anyone.
        """
        account = service_account()
        base = Command(
            "postgres",
            [],
            env={"PATH": os.defpath, "LC_ALL": LOCALE},
            cwd=Path("/"),
            account=account,
            stop_signal=signal.SIGINT,  # SIGTERM would wait for clients to leave
            grace_s=60.0,
        )
        if account is None:
            return base, self._folder
        if not Path("/proc/self/fd").is_dir():
            raise LaunchError("Postgres does not run as root on this system. Run vto as an ordinary user.")
        account.own(self._folder)
        descriptor = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)  # stays open, for restarts
        return replace(base, pass_fds=(descriptor,)), Path(f"/proc/self/fd/{descriptor}")

    def _create_cluster(self, supervisor: Supervisor, base: Command, programs: Path, folder: Path) -> None:
        """Made under another name, so that an interrupted start leaves no half of a database."""
        draft, password = self._folder / "new", self._folder / "password"
        shutil.rmtree(draft, ignore_errors=True)
        write_private(password, self._password)
        if base.account:
            base.account.own(password)
        options = [f"--username={NAME}", f"--pwfile={folder / password.name}", "--auth=scram-sha-256"]
        options += ["--encoding=UTF8", f"--locale={LOCALE}", "--data-checksums"]
        try:
            supervisor.run(replace(base, name="initdb", argv=[programs / "initdb", *options, folder / draft.name]))
        finally:
            password.unlink()
        draft.rename(self._folder / "data")

    def _create_database(self) -> bool:
        """False while the server is still starting."""
        try:
            with psycopg.connect(f"{self._server}/postgres", autocommit=True, connect_timeout=5) as connection:
                if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [NAME]).fetchone():
                    connection.execute(f"CREATE DATABASE {NAME}")
        except psycopg.OperationalError as error:
            if "password authentication failed" in str(error):
                path = self._home / PASSWORD_FILE
                raise LaunchError(f"Postgres refuses the password in {path}. Put it back from a backup.") from None
            return False
        return True
