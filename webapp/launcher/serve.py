"""`vto serve`, from an empty home to a running site."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from webapp.launcher.environment import check_environment
from webapp.launcher.errors import LaunchError
from webapp.launcher.install import install_missing, needed_programs
from webapp.launcher.ledger import Ledger
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.programs import put_ffmpeg_on_path
from webapp.launcher.readiness import site_fault, unwell
from webapp.launcher.redis import PrivateRedis
from webapp.launcher.site_commands import PULL_MODELS, SiteCommands
from webapp.launcher.site_home import claim, publish, writable_home
from webapp.launcher.supervisor import Supervisor
from webapp.watching import demand

WARM_LIMIT_S = 900.0
HEALTH_EVERY_S = 0.5

Say = Callable[[str], None]


def serve(roles: Sequence[str], host: str, port: int, say: Say) -> NoReturn:
    """Ends in `Stopped` or a `LaunchError`, with nothing left running."""
    home = writable_home()
    with claim(home), Supervisor(home) as supervisor:
        supervisor.stop_on_signals()
        _stop_leftovers(home, say)
        if "web" in roles:
            Port(port, host).release()
        check_environment()
        install_missing(needed_programs(home), supervisor, say)
        put_ffmpeg_on_path()
        if set(roles) - {"web", "beat"}:
            supervisor.run_in_terminal(PULL_MODELS)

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
        supervisor.run(commands.manage("migrate", "--no-input"))
        setup_link = ""
        if "web" in roles:
            setup_link = supervisor.run(commands.manage("setup_link")).strip()
            Port(port, host).release()  # downloads give others time to take the port
        supervisor.start(*commands.servers(roles, host, port))
        if "watch" in roles:
            supervisor.on_demand(commands.manage("watch"), demand.flag(home).exists)
        publish(home, settings)
        _wait_until_warm(supervisor, home)
        say(_welcome(settings["VTO_URL"], setup_link, supervisor.logs))
        supervisor.keep_running(say)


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
        states = unwell(home)
        for name, state in states.items():
            if state == "failed":
                raise supervisor.child(name).failure(f"The {name} worker could not load its models")
        return not states

    if not supervisor.wait_until(ready, WARM_LIMIT_S, HEALTH_EVERY_S):
        raise LaunchError(f"The site did not come up ({site_fault(home)}). The logs are in {supervisor.logs}")


def _welcome(url: str, setup_link: str, logs: Path) -> str:
    sign_in = "Sign in there with your account."
    if setup_link:
        sign_in = f"Make the admin's account with this one-time link:\n\n    {setup_link}"
    return f"\nVTO Analyst is running at {url}\n{sign_in}\n\nLogs are in {logs}\nPress Ctrl-C to stop."
