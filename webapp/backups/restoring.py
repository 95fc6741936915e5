"""Put a backup into an empty home. Django is not set up until the end, since that would make a new secret key."""

import hashlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from pydantic import BaseModel

from tool_runtime.errors import InputError
from tool_runtime.models.lock import lock_file
from webapp.backups import database
from webapp.backups.manifest import DATABASE, Item, Manifest
from webapp.backups.shelf import Shelf
from webapp.launcher.files import write_private
from webapp.launcher.site_home import unfinished_restore
from webapp.secret_key import given_key
from webapp.storage.keys import DURABLE, SECRETS, path_of
from webapp.storage.store import here, is_shared, store


class Mark(BaseModel):
    """It lies in the home until the restore is done, and says that what is there is that restore's own."""

    backup: str
    bucket: str
    database: str


def damaged(shelf: Shelf, manifest: Manifest) -> Iterator[Item]:
    """Reads every byte."""
    lacking = {DATABASE, "secret_key"}
    for item in manifest.items():
        lacking.discard(item.key)
        if not shelf.is_intact(item):
            yield item
    if lacking:
        raise InputError(f"{manifest.path} is damaged: it does not list {min(lacking)}.")


def refuse_unless_empty(home: Path, manifest: Manifest) -> None:
    """Setting a machine up writes the model lock, so that may be there."""
    path = unfinished_restore(home)
    if path.exists():
        if Mark.model_validate_json(path.read_bytes()) != _mark(manifest):
            raise InputError(
                f"{home} holds part of a restore of another backup, or to another database or bucket. "
                "Run that one again, or start afresh in an empty home."
            )
        return
    for key in (*SECRETS, *DURABLE):
        if path_of(key) != lock_file() and next(here().list(key), None):
            raise InputError(f"{home} is not empty: it holds {key}. Set VTO_HOME to a new folder.")
        if is_shared() and next(store().list(key), None):
            raise InputError(f"The bucket is not empty: it holds {key}. Set VTO_S3_URL to an empty one.")


def refuse_another_key(manifest: Manifest) -> None:
    """It would shut out every session, and leave the cameras' addresses unreadable."""
    given = given_key()
    kept = {item.sha256 for item in manifest.items() if item.key == "secret_key"}
    if given and hashlib.sha256(given.encode()).hexdigest() not in kept:
        raise InputError("VTO_SECRET_KEY is not the key of the site in this backup. Unset it: the backup has the key.")


def refuse_unless_ready(home: Path, url: str, manifest: Manifest) -> None:
    if not (unfinished_restore(home).exists() or database.is_empty(url)):
        raise InputError("The database is not empty. Set DATABASE_URL to an empty one, or use a new VTO_HOME.")
    database.program("pg_restore", max(database.major_of(url), manifest.head.postgres))


def put_back(shelf: Shelf, manifest: Manifest, home: Path, url: str, without: Collection[str] = ()) -> None:
    """Each file appears whole, and the database in one transaction, so a second try does only what is left."""
    write_private(unfinished_restore(home), _mark(manifest).model_dump_json())
    for item in manifest.items():
        if item.key == DATABASE:
            dump = shelf.path_of(item.sha256)
        elif item.key not in without:
            _put(item, shelf.path_of(item.sha256))
    if not database.has_entry(url, manifest.head.custody_hash):
        database.load(url, dump, manifest.head.postgres)


def _put(item: Item, source: Path) -> None:
    if item.key in SECRETS:
        write_private(path_of(item.key), source.read_text())
        return
    if path_of(item.key) == lock_file() or not store().find(item.key):
        with source.open("rb") as content:
            store().write(item.key, content)
    if item.key.startswith("originals/") and not (item.arriving or is_shared()):
        path_of(item.key).chmod(0o400)


def _mark(manifest: Manifest) -> Mark:
    address = hashlib.sha256(os.environ.get("DATABASE_URL", "").encode()).hexdigest()
    return Mark(backup=manifest.end.sha256, bucket=os.environ.get("VTO_S3_URL", ""), database=address)
