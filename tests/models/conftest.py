from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.footage import people_picture
from tests.hook import remembered
from tool_runtime.models.base import Picture
from tool_runtime.models.lock import record
from tool_runtime.models.roles import ROLES
from tool_runtime.models.sources import fetch


@pytest.fixture(autouse=True)
def _own_home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VTO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VTO_DEVICE", "cpu")
    monkeypatch.delenv(remembered.FOLDER)


@pytest.fixture
def with_detr(_own_home: None) -> None:
    """Also where YOLO can be downloaded."""
    record("detector", fetch(ROLES["detector"].choices[-1], ROLES["detector"]), replace=True)


@pytest.fixture
def street(tmp_path: Path) -> Picture:
    return np.asarray(Image.open(people_picture(tmp_path / "street.png")))
