import pytest

from tool_runtime.index import plan


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("numbered")


@pytest.fixture
def as_if_long(monkeypatch):
    """Treat short clips as hours of video are treated: in parts, and by key frames."""
    monkeypatch.setattr(plan, "SMALL_VIDEO_PIXELS", 0)
    monkeypatch.setattr(plan, "PART_S", 2.0)
    monkeypatch.setattr(plan, "SAMPLES_WANTED", 1)
