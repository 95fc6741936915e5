"""The command lines of the site's own processes."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from webapp.launcher.command import Command
from webapp.operations.roles import models_for
from webapp.storage.store import is_shared

AGENT_THREADS = 4
RETURN_BUFFERS = {"MALLOC_MMAP_THRESHOLD_": str(4 * 2**20)}
"""Or glibc keeps a bucket's freed buffers in an arena for each thread, which doubles the web process."""
PYTHON = (sys.executable, "-P", "-u")
CELERY = ("celery", "--app", "webapp.celery:app", "--quiet")
PULL_MODELS = Command("vto models pull", [*PYTHON, "-c", "from webapp.cli import main; main()", "models", "pull"])


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def pull_for(roles: Sequence[str]) -> Command | None:
    models = models_for(roles)
    return None if models == set() else replace(PULL_MODELS, argv=[*PULL_MODELS.argv, *sorted(models or ())])


class SiteCommands:
    """They run inside the home, since Celery and uvicorn would import from the folder that the user is in."""

    def __init__(self, home: Path, settings: Mapping[str, str]) -> None:
        self._cwd = home / "run"
        self._env = {**os.environ, **settings, "DJANGO_SETTINGS_MODULE": "webapp.settings"}

    def manage(self, name: str, *arguments: str) -> Command:
        return self._module(name, "django", name, *arguments)

    def migrate(self) -> Command:
        return self._module("migrate", "django", "upgrade")

    def servers(self, roles: Sequence[str], host: str, port: int) -> list[Command]:
        threads = {"ingest": usable_cores(), "agent": AGENT_THREADS, "search": 3, "proxy": 2, "training": 1}
        workers = [self._worker(queue, count) for queue, count in threads.items()]
        chosen = [command for command in (self._web(host, port), *workers, self._beat()) if command.name in roles]
        return [*chosen, self.manage("copies")] if is_shared() else chosen

    def _web(self, host: str, port: int) -> Command:
        options = [f"--host={host}", f"--port={port}", "--timeout-graceful-shutdown=3", "--no-server-header"]
        options += ["--no-access-log"]  # the paths of one-time links are secrets
        options += ["--ws-max-size=65536", "--ws-per-message-deflate=false"]  # it would compress once for each reader
        command = self._module("web", "uvicorn", *options, "--factory", "webapp.operations.web:application")
        return replace(command, env={**RETURN_BUFFERS, **(command.env or {})}) if is_shared() else command

    def _worker(self, queue: str, threads: int) -> Command:
        options = [f"--queues={queue}", f"--hostname={queue}@%h", "--pool=threads", f"--concurrency={threads}"]
        options += ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
        return self._module(queue, *CELERY, "worker", *options)

    def _beat(self) -> Command:
        return self._module(
            "beat", *CELERY, "beat", "--schedule=beat-schedule", "--scheduler=webapp.operations.scheduler:Scheduler"
        )

    def _module(self, name: str, *arguments: str) -> Command:
        return Command(name, [*PYTHON, "-m", *arguments], env={**self._env, "VTO_ROLE": name}, cwd=self._cwd)
