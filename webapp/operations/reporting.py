"""A process tells the others how it is, and hands over what it has counted."""

import os
import shutil
import threading
import time
from contextlib import suppress
from importlib.metadata import version

import psutil
from django.conf import settings
from redis import RedisError

from tool_runtime.errors import ModelError
from tool_runtime.home import home
from tool_runtime.models.lock import pins
from webapp.operations import presence, tally
from webapp.operations.roles import machine, models_for

EVERY_S = 3
RELEASE = version("vto-analyst")

_states: dict[str, presence.State] = {}
_changing = threading.Lock()


def report(role: str, state: presence.State = "up") -> None:
    disk = shutil.disk_usage(home())
    process = presence.Process(
        machine=machine(),
        home=str(home()),
        role=role,
        pid=os.getpid(),
        state=state,
        release=RELEASE,
        memory_bytes=psutil.Process().memory_info().rss,
        disk_free_bytes=disk.free,
        disk_bytes=disk.total,
        models=_models(role),
    )
    presence.announce(settings.REDIS_URL, process)


def keep_reporting(role: str, state: presence.State = "up") -> None:
    with _changing:
        if role not in _states:
            threading.Thread(target=_repeat, args=[role], name=f"report-{role}", daemon=True).start()
        if _states.get(role) != state:
            _states[role] = state
            with suppress(RedisError, OSError):
                report(role, state)


def stop_reporting(role: str) -> None:
    with _changing, suppress(RedisError):
        _states.pop(role, None)
        presence.withdraw(settings.REDIS_URL, home(), role)


def _repeat(role: str) -> None:
    while True:
        time.sleep(EVERY_S)
        with _changing, suppress(RedisError, OSError):
            if role not in _states:
                return
            report(role, _states[role])
            tally.hand_over(settings.REDIS_URL)


def _models(role: str) -> dict[str, str]:
    needed = models_for([role])
    with suppress(ModelError):
        return {name: pin.id for name, pin in pins().items() if needed is None or name in needed}
    return {}
