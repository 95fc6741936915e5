"""What the custody log knows of backups."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from webapp.backups.manifest import Manifest
from webapp.custody import log
from webapp.custody.models import Entry

BEGUN, MADE, RESTORED = "begin backup", "backup made", "restore backup"


@dataclass(frozen=True)
class LastBackup:
    at: datetime
    folder: str
    files: int
    size_bytes: int
    faults: int


def record(folder: Path, manifest: Manifest) -> None:
    log.record(None, MADE, None, folder=folder, backup=manifest.path.stem, **manifest.end.model_dump())


def last_backup() -> LastBackup | None:
    entry = Entry.objects.filter(case_id=None, user="", action=MADE).select_related("detail").order_by("at").last()
    if not (entry and (facts := entry.facts)):
        return None
    return LastBackup(entry.at, facts["folder"], facts["files"], facts["size_bytes"], facts["faults"])
