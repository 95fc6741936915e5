"""The site's store, and this machine's home. On local files they are the same."""

import os
from functools import cache
from pathlib import Path

from tool_runtime.errors import InputError
from tool_runtime.home import home
from webapp.storage.address import Address, address
from webapp.storage.base import Store
from webapp.storage.local import LocalStore

NOTES = "copies"
"""The folder that says what a home's copies are copies of. Only a home that works with a bucket has it."""


def is_shared() -> bool:
    return bool(os.environ.get("VTO_S3_URL"))


def store() -> Store:
    where = address()
    return _bucket(where, home()) if where else here()


def here() -> LocalStore:
    return LocalStore(home())


@cache
def _bucket(where: Address, folder: Path) -> Store:
    """Copies get dropped, so a home whose files are the only ones must never be taken for one of copies."""
    from webapp.storage.bucket import Bucket

    if not (folder / NOTES).exists() and any(
        (folder / name).exists() for name in ("originals", "datasets", "training")
    ):
        raise InputError(
            f"{folder} holds a site on local files. Unset VTO_S3_URL, or move the site: `vto backup` without it, "
            "then `vto restore` with it, into an empty home."
        )
    (folder / NOTES).mkdir(exist_ok=True)
    return Bucket(where)
