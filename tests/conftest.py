"""Every test runs in a temporary home, with a Postgres and a Redis of its own that start when first needed."""

import gc
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import django
import hypothesis
import pytest
import redis

from tests.hook import remembered
from tests.site import Site, hooked_path, is_site_setting
from webapp.launcher.postgres import PrivatePostgres
from webapp.launcher.programs import put_ffmpeg_on_path
from webapp.launcher.redis import PrivateRedis
from webapp.launcher.supervisor import Supervisor

HOME = pytest.StashKey[Path]()
POSTGRES = pytest.StashKey[PrivatePostgres]()
REDIS = pytest.StashKey[PrivateRedis]()

hypothesis.settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


def pytest_configure(config: pytest.Config) -> None:
    """Django's settings read the environment once, so it is laid out here, before any test module is imported."""
    for name in list(filter(is_site_setting, os.environ)):
        del os.environ[name]
    if not hasattr(config, "workerinput"):
        outputs = tempfile.TemporaryDirectory(prefix="vto-outputs-")
        config.add_cleanup(outputs.cleanup)
        os.environ.update({remembered.FOLDER: outputs.name, "PYTHONPATH": hooked_path()})
    remembered.install()
    if config.getoption("numprocesses"):  # this process only deals out tests, and the workers inherit its environment
        return
    home = config.stash[HOME] = Path(tempfile.mkdtemp(prefix="vto-test-")).resolve()
    config.add_cleanup(lambda: shutil.rmtree(home))
    config.stash[POSTGRES], config.stash[REDIS] = PrivatePostgres(home), PrivateRedis()
    os.environ.update(VTO_HOME=str(home), DATABASE_URL=config.stash[POSTGRES].url, REDIS_URL=config.stash[REDIS].url)
    put_ffmpeg_on_path()
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()

    from tests.database import empty_quickly

    empty_quickly()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> Iterator[None]:
    """Side by side, a file stays on one worker, and so do all files that share the site.

    Those go first, so that neither worker ends long after the other.
    """
    on_site = {item.path for item in items if "site" in item.fixturenames}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("site" if item.path in on_site else item.nodeid.split("::")[0]))
    yield
    items.sort(key=lambda item: item.path not in on_site)


def pytest_collection_finish() -> None:
    """Or each full collection would walk through all that torch and transformers have imported."""
    gc.freeze()


@pytest.fixture(scope="session")
def _supervisor(pytestconfig: pytest.Config) -> Iterator[Supervisor]:
    with Supervisor(pytestconfig.stash[HOME]) as supervisor:
        yield supervisor


@pytest.fixture(scope="session")
def _redis(pytestconfig: pytest.Config, _supervisor: Supervisor) -> str:
    pytestconfig.stash[REDIS].start(_supervisor)
    return pytestconfig.stash[REDIS].url


@pytest.fixture(scope="session")
def postgres_url(pytestconfig: pytest.Config, _supervisor: Supervisor) -> str:
    pytestconfig.stash[POSTGRES].start(_supervisor)
    return pytestconfig.stash[POSTGRES].url


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres_url: str, _redis: str) -> None:
    """pytest-django asks for this before it makes its database. What is saved gets announced, so Redis starts too."""


@pytest.fixture
def redis_url(_redis: str) -> str:
    """The Redis behind the channel layer and the task queues, emptied."""
    with redis.Redis.from_url(_redis) as client:
        client.flushall()
    return _redis


@pytest.fixture(scope="session")
def shared(pytestconfig: pytest.Config) -> Path:
    """The folder of labelled footage beside the checkout."""
    folder = pytestconfig.rootpath.parent / "shared"
    if not (folder / "eval").is_dir():
        pytest.skip("there is no labelled footage in ../shared")
    return folder


@pytest.fixture(scope="session")
def site() -> Iterator[Site]:
    """A real site, up and warm, with its own home and no admin yet."""
    with Site(env={"VTO_TRAINING_NICE": "0"}) as running:  # or a busy machine would starve its training jobs
        yield running
