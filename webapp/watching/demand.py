"""How the launcher, which knows no database, learns that there is something to watch."""

from pathlib import Path


def flag(home: Path) -> Path:
    return home / "watching"
