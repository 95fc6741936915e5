"""Where a site keeps its data."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder named by VTO_HOME, made on first use and closed to other users."""
    path = Path(os.environ.get("VTO_HOME") or user_data_path("vto")).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
