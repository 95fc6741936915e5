"""Django on a private, migrated Postgres and Redis, for benchmarks that need no whole site."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command

from tests.site import is_site_setting
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.redis import PrivateRedis
from webapp.launcher.supervisor import Supervisor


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
