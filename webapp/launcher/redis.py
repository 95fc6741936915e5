"""A private Redis. It only carries messages, so it keeps nothing on disk."""

import secrets
from pathlib import Path

from webapp.launcher.account import service_account
from webapp.launcher.command import Command
from webapp.launcher.errors import LaunchError
from webapp.launcher.ports import LOOPBACK, Port
from webapp.launcher.probes import redis_fault
from webapp.launcher.programs import REDIS
from webapp.launcher.supervisor import Supervisor

START_LIMIT_S = 60.0


class PrivateRedis:
    """Its address is known from the moment that it is made, and it answers after `start`."""

    def __init__(self) -> None:
        self._password = secrets.token_hex(24)
        self._port = Port()
        self.url = f"redis://:{self._password}@{LOOPBACK}:{self._port.number}/0"

    def start(self, supervisor: Supervisor) -> None:
        argv: list[str | Path] = [REDIS.require() / "redis-server", "-"]
        config = f'bind {LOOPBACK}\nport {self._port.release()}\nrequirepass {self._password}\nsave ""\n'
        supervisor.start(Command("redis", argv, env={}, cwd=Path("/"), account=service_account(), stdin=config))
        if not supervisor.wait_until(lambda: redis_fault(self.url) is None, START_LIMIT_S):
            raise LaunchError(f"Redis does not answer. Its log is {supervisor.logs / 'redis.log'}")
