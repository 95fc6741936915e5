"""The files that the records stand for. What no record names, such as a deleted case's remains, is not backed up.

Few columns are read, so that a site can usually still be backed up between an upgrade and its first start.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import F, Q

from webapp.datasets.models import Version, Withdrawal
from webapp.evidence.models import Export
from webapp.incidents.models import File
from webapp.retraining.models import Training
from webapp.storage.keys import DURABLE, key_of
from webapp.storage.originals import acknowledged
from webapp.storage.store import store
from webapp.watching.models import Excerpt

BY_RECORD = ("originals", "exports", "datasets", "training", "live/held")
"""Of `training`, the gate's caches are left out: a comparison that was under way starts again."""


@dataclass(frozen=True)
class Fixed:
    """Bytes that never change. Those of an upload that is still arriving have no hash yet."""

    key: str
    size_bytes: int
    sha256: str
    blocks: Iterable[bytes]
    """Read only if they are wanted."""


@dataclass(frozen=True)
class Folder:
    key: str
    may_be_empty: bool = True
    state: object = None
    """What changes in the records before anything is taken out of the folder."""


def fixed() -> Iterator[Fixed]:
    kept = Q(state=File.State.UPLOADING) | Q(received_bytes=F("size_bytes"))
    for file in (
        File.objects.filter(kept, received_bytes__gt=0).only("case_id", "name", "received_bytes", "sha256").iterator()
    ):
        yield Fixed(key_of(file.path), file.received_bytes, file.sha256, acknowledged(file))
    exports = Export.objects.filter(state=Export.State.DONE).exclude(kind=Export.Kind.PREVIEW)
    for export in exports.only("case_id", "kind", "size_bytes", "sha256").iterator():
        yield Fixed(key_of(export.path), export.size_bytes, export.sha256, store().read(key_of(export.path)))


def held() -> list[Folder]:
    return [Folder(key_of(excerpt.held)) for excerpt in Excerpt.objects.exclude(state=Excerpt.State.DONE).only("pk")]


def previews() -> list[Folder]:
    exports = Export.objects.filter(state=Export.State.DONE, kind=Export.Kind.PREVIEW)
    return [Folder(key_of(export.path)) for export in exports.only("case_id", "kind")]


def datasets() -> list[Folder]:
    withdrawals = Withdrawal.objects.count()
    versions = Version.objects.filter(state=Version.State.DONE).only("pk")
    return [Folder(key_of(version.folder), may_be_empty=False, state=withdrawals) for version in versions]


def trainings() -> list[Folder]:
    return [Folder(key_of(each.folder), may_be_empty=not each.policy_id) for each in Training.objects.only("policy")]


def the_rest() -> list[Folder]:
    return [Folder(key) for key in DURABLE if key not in BY_RECORD]


FOLDERS = (held, previews, datasets, trainings, the_rest)
"""The shortest-lived first."""
