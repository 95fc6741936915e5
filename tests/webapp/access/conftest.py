import pytest
from pytest_django import Settings


@pytest.fixture(autouse=True)
def _no_throttle(settings: Settings) -> None:
    """These tests send hundreds of wrong tokens from one address."""
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"token": None, "link": None}


@pytest.fixture(autouse=True)
def _only_faults_logged(caplog: pytest.LogCaptureFixture) -> None:
    caplog.set_level("WARNING", "webapp.operations.events")
