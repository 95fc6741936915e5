"""Keep this machine's copies true and within their bound. It goes by what exists now, and needs no history."""

import time
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from tool_runtime.home import home
from webapp.evidence.models import Export
from webapp.incidents.models import Case, File
from webapp.storage import copies, derived, using
from webapp.storage.address import most_copied_bytes
from webapp.storage.keys import key_of
from webapp.storage.models import Identity

CHANGING = ("datasets/*", "training/*/*")
UNITS = ("originals/*/*", "cache/media/*", "exports/*/*", *CHANGING)
SCRATCH_KEPT_S = 86400


def tidy() -> None:
    drop_deleted()
    forget_words()
    keep_within(most_copied_bytes())
    drop_outdated()


def drop_deleted() -> None:
    """The folders are read before the rows, since a row comes before its files."""
    for pattern, rows, field in (
        ("originals/*", Case.objects, "pk"),
        ("exports/*", Case.objects, "pk"),
        ("originals/*/*", File.objects, "pk"),
        ("cache/media/*", File.objects, "sha256"),
        ("exports/*/*", Export.objects, "pk"),
    ):
        own = [path for path in _units(pattern) if field == "sha256" or len(path.name) == 36]
        known = rows.filter(**{f"{field}__in": [path.name for path in own]}).values_list(field, flat=True)
        names = set(map(str, known))
        for path in own:
            if path.name not in names:
                copies.drop(key_of(path))
    for pattern in ("originals/*/.*", "cache/media/*/.*", "copies/scratch/*"):
        _drop_abandoned(pattern)


def forget_words() -> None:
    """Results and vectors hold the words of whoever asked, with no record of the case. They are quick to make again."""
    told, mark = str(Identity.objects.values_list("forgettings", flat=True).first()), using.notes("marks") / "forgot"
    if not mark.exists() or mark.read_text() != told:
        for path in (*home().glob("cache/media/*/*-result.json"), home() / "cache/texts", home() / "cache/hashes"):
            copies.drop(key_of(path))
        mark.write_text(told)


def drop_outdated() -> None:
    """A withdrawal changes datasets, and what was made from them. A job that holds one fetches it when it restarts."""
    for key in map(key_of, _units(*CHANGING)):
        with suppress(TimeoutError), copies.lock_of(key).acquire(blocking=False):
            with using.deciding():
                is_held = key in using.held()
            if not is_held:
                copies.drop_outdated(key)


def keep_within(most_bytes: int) -> None:
    """Drop what was used longest ago. Search indexes stay, since any search may read them all."""
    units = []
    for path in _units(*UNITS):
        with suppress(FileNotFoundError):
            units.append((path.stat().st_mtime, _size(path), path))
    total = sum(size for _, size, _ in units)
    for _, size, path in sorted(units):
        if total <= most_bytes:
            return
        with using.deciding(), suppress(FileNotFoundError):
            if size and key_of(path) not in using.held() and not using.is_recent(key_of(path)):
                for part in _droppable(path):
                    copies.drop(key_of(part))
                total -= size


def _units(*patterns: str) -> Iterator[Path]:
    return (path for pattern in patterns for path in home().glob(pattern) if not path.name.startswith("."))


def _droppable(unit: Path) -> list[Path]:
    if unit.parent.name != "media":
        return [unit]
    return [path for path in unit.iterdir() if not fnmatch(path.name, derived.SHARDS)]


def _size(unit: Path) -> int:
    files = (file for part in _droppable(unit) for file in (part, *part.rglob("*")) if file.is_file())
    return sum(file.stat().st_size for file in files)


def _drop_abandoned(pattern: str) -> None:
    """What a process was writing when it was killed."""
    for path in home().glob(pattern):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > SCRATCH_KEPT_S:
                copies.drop(key_of(path))
