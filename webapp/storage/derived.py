"""The cache entries that one machine makes for another: index parts, search indexes and proxies."""

import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from webapp.storage import copies, using
from webapp.storage.base import Stored
from webapp.storage.keys import key_of, path_of
from webapp.storage.models import Shard
from webapp.storage.store import is_shared, store

PARTS, SHARDS = "*-index-{}.npz", "*-search-*"
AT_ONCE = 8


def folder_key(sha256: str) -> str:
    return f"cache/media/{sha256}"


def publish_part(sha256: str, part: int) -> None:
    if is_shared():
        for path in path_of(folder_key(sha256)).glob(PARTS.format(part)):
            copies.upload(path)


def fetch_parts(sha256: str) -> None:
    """Once all have been made. Any that the store lacks is made again by whoever needs it."""
    if not is_shared():
        return
    using.use(key := folder_key(sha256))
    if not (mark := path_of(f"{key}/fetched")).exists():
        _fetch_lacking(each.key for each in store().list(key) if fnmatch(each.key, PARTS.format("*")))
        copies.save([], mark)


def publish_shards(sha256: str) -> None:
    """The slices of an index go once it is whole."""
    if not is_shared():
        return
    folder, rows = path_of(folder_key(sha256)), Shard.objects.filter(sha256=sha256)
    own, known = {path.name for path in folder.glob(SHARDS)}, set(rows.values_list("name", flat=True))
    spent = {name for name in own | known if "." in name and name.partition(".")[0] in own | known}
    for name in sorted(own - known - spent):
        copies.upload(folder / name)
        Shard.objects.bulk_create([Shard(sha256=sha256, name=name)], ignore_conflicts=True)
    rows.filter(name__in=spent).delete()
    for name in spent:
        copies.remove(folder / name)


def fetch_shards(index: str, sha256s: Iterable[str]) -> None:
    if not is_shared():
        return
    root = path_of("cache/media")
    if lacking := [sha256 for sha256 in sha256s if sha256 and not (root / sha256 / index).exists()]:
        rows = Shard.objects.filter(sha256__in=lacking, name__startswith=index)
        keys = {f"{folder_key(row.sha256)}/{row.name}": row.pk for row in rows}
        if absent := _fetch_lacking(keys):  # as after a restore, which leaves out the cache
            Shard.objects.filter(pk__in=[keys[key] for key in absent]).delete()


def publish_proxy(proxy: Path, original: Path) -> None:
    """An empty one stands for an original that plays as it is, which would otherwise be stored twice."""
    if is_shared() and proxy.samefile(original):
        store().write(key_of(proxy), io.BytesIO())
    elif is_shared():
        copies.upload(proxy)


def find_proxy(proxy: Path, original: Path) -> Stored | None:
    stored = store().find(key_of(proxy))
    return store().find(key_of(original)) if stored and not stored.size_bytes else stored


def keep(sha256: str) -> None:
    if is_shared():
        using.use(folder_key(sha256))


def _fetch_lacking(keys: Iterable[str]) -> list[str]:
    """Returns those that the store lacks too."""

    def is_absent(key: str) -> bool:
        try:
            copies.download(key)
        except FileNotFoundError:
            return True
        return False

    lacking = [key for key in keys if not path_of(key).exists()]
    with ThreadPoolExecutor(AT_ONCE) as threads:
        return [key for key, absent in zip(lacking, threads.map(is_absent, lacking), strict=True) if absent]
