"""Django on a private, migrated Postgres and Redis, for benchmarks that need no whole site."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import django
import psutil
from django.core.management import call_command

from tests.site import is_site_setting
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.redis import PrivateRedis
from webapp.launcher.supervisor import Supervisor

ENOUGH_MS = 1500


@contextmanager
def scratch_home() -> Iterator[Path]:
    for name in list(filter(is_site_setting, os.environ)):
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="vto-bench-") as scratch, Supervisor(home := Path(scratch)) as supervisor:
        postgres, redis = PrivatePostgres(home), PrivateRedis()
        postgres.start(supervisor)
        redis.start(supervisor)
        os.environ.update(VTO_HOME=scratch, DATABASE_URL=postgres.url, REDIS_URL=redis.url)
        os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        yield home


def cpu_s() -> float:
    """Of this process, Postgres and Redis. Unlike the wall clock, it changes little with the machine's load."""
    own = psutil.Process()
    times = []
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):  # its parent has counted it by now
            times.append(process.cpu_times())
    return sum(each.user + each.system + each.children_user + each.children_system for each in times)


def timed_ms(request: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The median wait, and the mean CPU time. What is slow is repeated less often."""
    request()
    taken, began_cpu_s = list[float](), cpu_s()
    while len(taken) < repeats and sum(taken) < ENOUGH_MS:
        began = time.perf_counter()
        request()
        taken.append(1000 * (time.perf_counter() - began))
    return statistics.median(taken), 1000 * (cpu_s() - began_cpu_s) / len(taken)
