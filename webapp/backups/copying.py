"""Bring a site's files onto the shelf, unless it has them already."""

from collections.abc import Iterable
from contextlib import suppress

from webapp.backups.manifest import Item
from webapp.backups.needs import Fixed, Folder
from webapp.backups.shelf import Shelf
from webapp.storage.base import Stored
from webapp.storage.originals import Lost
from webapp.storage.store import store

MOST_ROUNDS = 20


class Moved(Exception):
    """The site changed in a way that this snapshot cannot match."""


class Copier:
    def __init__(self, shelf: Shelf, earlier: Iterable[Item]) -> None:
        self._shelf = shelf
        self._known = {item.key: item for item in earlier if item.version}

    def fixed(self, need: Fixed) -> Item | None:
        """What the site has of it, which may be nothing or something else."""
        if need.sha256 and self._shelf.holds(need.sha256, need.size_bytes):
            return Item(key=need.key, sha256=need.sha256, size_bytes=need.size_bytes)
        with suppress(FileNotFoundError, Lost):
            if need.sha256:
                return self._shelf.add(need.key, need.blocks)
            item = self._unless_known(need.key, f"to {need.size_bytes}", need.blocks)
            return item.model_copy(update={"arriving": True})
        return None

    def folder(self, need: Folder) -> list[Item]:
        """As it was at one moment. Each round copies only what changed in the last, so the rounds get short."""
        listed = list(store().list(need.key))
        for _ in range(MOST_ROUNDS):
            items = [item for stored in listed if (item := self._listed(stored))]
            before, listed = listed, list(store().list(need.key))
            if listed == before and len(items) == len(listed):
                return items
        raise Moved(f"{need.key} keeps changing")

    def _listed(self, stored: Stored) -> Item | None:
        with suppress(FileNotFoundError):
            return self._unless_known(stored.key, stored.version, store().read(stored.key))
        return None

    def _unless_known(self, key: str, version: str, blocks: Iterable[bytes]) -> Item:
        item = self._known.get(key)
        if not (item and item.version == version and self._shelf.holds(item.sha256, item.size_bytes)):
            item = self._known[key] = self._shelf.add(key, blocks).model_copy(update={"version": version})
        return item
