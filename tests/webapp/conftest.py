"""Real Postgres, Redis and models. Only Celery's delivery is left out: a test says when jobs are done."""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from pytest_django import Settings

from tests import footage

if TYPE_CHECKING:  # pytest may load this file before Django is set up
    from tests.webapp.people import Person
    from webapp.incidents.models import Case


def _person(username: str, role: str = "analyst") -> "Person":
    from tests.webapp.people import Person

    return Person(username, role)


@pytest.fixture(autouse=True)
def _services(transactional_db: None, redis_url: str, settings: Settings) -> None:
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def analyst() -> "Person":
    return _person("analyst")


@pytest.fixture
def outsider() -> "Person":
    return _person("outsider")


@pytest.fixture
def admin() -> "Person":
    return _person("admin", "admin")


@pytest.fixture
def case(analyst: "Person") -> "Case":
    from webapp.incidents.access import open_case

    return open_case(analyst.user, "Loading bay")


@pytest.fixture(scope="session")
def clips(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("clips")


@pytest.fixture(scope="session")
def calm(clips: Path) -> bytes:
    return footage.people_clip(clips / "calm.mp4", 3).read_bytes()


@pytest.fixture(scope="session")
def fire(clips: Path) -> bytes:
    return footage.fire_clip(clips / "fire.mp4", 6, fire_from_s=2).read_bytes()
