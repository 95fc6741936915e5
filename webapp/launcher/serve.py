"""`vto serve`, from an empty home to a running site."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from redis import RedisError

from webapp.launcher.environment import check_environment
from webapp.launcher.errors import LaunchError, Stopped
from webapp.launcher.install import install_missing, needed_programs
from webapp.launcher.ledger import Ledger
from webapp.launcher.log_files import keeping
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.programs import put_ffmpeg_on_path
from webapp.launcher.readiness import site_fault, unwell, worker_was_up
from webapp.launcher.redis import PrivateRedis
from webapp.launcher.site_commands import SiteCommands, pull_for
from webapp.launcher.site_home import claim, publish, writable_home
from webapp.launcher.supervisor import Supervisor
from webapp.operations import presence
from webapp.watching import demand

WARM_LIMIT_S = 900.0
HEALTH_EVERY_S = 0.5

Say = Callable[[str], None]


def serve(roles: Sequence[str], host: str, port: int, say: Say, echo_logs: bool = False) -> NoReturn:
    """Ends in `Stopped` or a `LaunchError`, with nothing left running."""
    home = writable_home()
    with claim(home):
        try:
            with keeping(home / "logs", say if echo_logs else None), Supervisor(home) as supervisor:
                supervisor.stop_on_signals()
                _stop_leftovers(home, say)
                _prepare(supervisor, home, roles, host, port, say)
                _run(supervisor, home, roles, host, port, say)
        except Stopped:
            _withdraw(home)
            raise


def _prepare(supervisor: Supervisor, home: Path, roles: Sequence[str], host: str, port: int, say: Say) -> None:
    if "web" in roles:
        Port(port, host).release()
    check_environment()
    _withdraw(home)
    install_missing(needed_programs(home), supervisor, say)
    put_ffmpeg_on_path()
    if pull := pull_for(roles):
        supervisor.run_in_terminal(pull)


def _run(supervisor: Supervisor, home: Path, roles: Sequence[str], host: str, port: int, say: Say) -> NoReturn:
    say(f"Starting the site in {home}")
    settings = {
        "VTO_HOME": str(home),
        "VTO_ONLY": ",".join(roles),
        "VTO_HOST": host,
        "VTO_PORT": str(port),
        "VTO_URL": os.environ.get("VTO_URL") or f"http://{LOOPBACK}:{port}",
        "DATABASE_URL": os.environ.get("DATABASE_URL") or _started(PrivatePostgres(home), supervisor),
        "REDIS_URL": os.environ.get("REDIS_URL") or _started(PrivateRedis(), supervisor),
    }
    commands = SiteCommands(home, settings)
    supervisor.run(commands.migrate())
    welcome = f"This machine is running {', '.join(roles)}."
    if "web" in roles:
        welcome = _welcome(settings["VTO_URL"], supervisor.run(commands.manage("setup_link")).strip())
        Port(port, host).release()  # downloads give others time to take the port
    supervisor.start(*commands.servers(roles, host, port))
    if "watch" in roles:
        supervisor.on_demand(commands.manage("watch"), demand.now_and_then(settings["DATABASE_URL"]))
    publish(home, settings)
    _wait_until_warm(supervisor, home)
    say(f"\n{welcome}\n\nLogs are in {supervisor.logs}\nPress Ctrl-C to stop.")
    supervisor.keep_running(say)


def _withdraw(home: Path) -> None:
    """A private Redis forgets by itself."""
    if url := os.environ.get("REDIS_URL"):
        with suppress(RedisError):
            presence.withdraw(url, home)


def _stop_leftovers(home: Path, say: Say) -> None:
    ledger = Ledger(home)
    if names := ledger.running():
        say(f"The last `vto serve` was killed. Stopping what it left running: {', '.join(names)}.")
    ledger.stop(ledger.read())


def _started(service: PrivatePostgres | PrivateRedis, supervisor: Supervisor) -> str:
    service.start(supervisor)
    return service.url


def _wait_until_warm(supervisor: Supervisor, home: Path) -> None:
    def ready() -> bool:
        states = unwell(home, with_watcher=False)  # it is started afterwards
        for name, state in states.items():
            if state == "failed":
                raise supervisor.child(name).failure(f"The {name} worker could not load its models")
        return not states

    if not supervisor.wait_until(ready, WARM_LIMIT_S, HEALTH_EVERY_S, partial(worker_was_up, home)):
        raise LaunchError(f"The site did not come up ({site_fault(home)}). The logs are in {supervisor.logs}")


def _welcome(url: str, setup_link: str) -> str:
    sign_in = "Sign in there with your account."
    if setup_link:
        sign_in = f"Make the admin's account with this one-time link:\n\n    {setup_link}"
    return f"VTO Analyst is running at {url}\n{sign_in}"
