"""Take a backup while the site goes on. Nothing waits for it, not even a deletion.

The bulk is copied first. Then a snapshot of the database says what is needed, and the little that is new is copied.
If any of that has gone meanwhile, a later snapshot no longer needs it, so one is taken. Last, that snapshot is dumped.
Files may be newer than the records, as they are after a crash, and jobs resume from that in the same way.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version

import psycopg
from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tool_runtime.errors import InputError
from webapp.backups import database, history, needs
from webapp.backups.copying import Copier, Moved
from webapp.backups.manifest import DATABASE, Head, Item, Manifest, Writer
from webapp.backups.shelf import Shelf
from webapp.custody import log
from webapp.custody.models import Entry
from webapp.evidence.bundle.keys import site_key_path
from webapp.launcher.errors import LaunchError
from webapp.storage import joining
from webapp.storage.models import Identity
from webapp.storage.store import is_shared

MOST_SNAPSHOTS = 20


@dataclass(frozen=True)
class Taken:
    manifest: Manifest
    faults: list[str]


def back_up(shelf: Shelf, url: str, keep: int | None = None) -> Taken:
    """`url` is that of Django's own database. A backup with faults pushes no older one out."""
    with shelf.writing():
        database.program("pg_dump", database.major_of(url))
        if is_shared() and Identity.objects.exists():
            joining.join()  # this machine may lack the site's keys, or have others
        copier = Copier(shelf, _earlier_items(shelf, url))
        log.record(None, history.BEGUN, None, folder=shelf.folder)
        _copy_the_bulk(copier)
        taken = _at_one_moment(shelf, copier, url)
        history.record(shelf.folder, taken.manifest)
        try:
            shelf.prune(taken.manifest, None if taken.faults else keep)
        except InputError as error:
            raise LaunchError(f"The backup is made, but an older one is in the way of tidying up. {error}") from None
    return taken


def _site() -> str:
    return salted_hmac("webapp.backups", "site", algorithm="sha256").hexdigest()[:16]


def _earlier_items(shelf: Shelf, url: str) -> Iterator[Item]:
    """A new, empty site on a rebuilt server must not rotate the old one's backups away, even with the old key."""
    fault = ""
    for path in reversed(shelf.manifests()):
        try:
            manifest = Manifest.read(path)
        except InputError:
            continue
        if manifest.head.site != _site():
            fault = "another secret key"
            break
        if database.has_entry(url, manifest.head.custody_hash):
            return manifest.items()
        fault = "another custody log"  # unless this one was restored from an older backup here
    if fault:
        raise InputError(f"{shelf.folder} holds the backups of a site with {fault}. Use another folder.")
    return iter(())


def _copy_the_bulk(copier: Copier) -> None:
    for need in needs.fixed():
        if need.sha256:
            copier.fixed(need)
    for folder in (folder for folders in reversed(needs.FOLDERS) for folder in folders()):
        with suppress(Moved):
            copier.folder(folder)


def _at_one_moment(shelf: Shelf, copier: Copier, url: str) -> Taken:
    """A fault that two snapshots both meet is no deletion, but the site's own loss."""
    met: set[str] = set()
    for _ in range(MOST_SNAPSHOTS):
        with _snapshot(url) as snapshot, shelf.draft("manifest") as draft:
            head = _head(snapshot, url)
            writer = Writer(draft, head)
            try:
                faults = [*_folders(copier, snapshot, writer), *_fixed(copier, snapshot, writer)]
            except Moved as error:
                cause = str(error)
                continue
            if new := set(faults) - met:
                met, cause = met | new, min(new)
                continue
            writer.add(shelf.add("secret_key", [settings.SECRET_KEY.encode()]))
            if (signing_key := site_key_path()).exists():
                writer.add(shelf.add(signing_key.name, [signing_key.read_bytes()]))
            writer.add(shelf.add(DATABASE, database.dump(url, snapshot)))
            writer.end(len(faults))
            return Taken(shelf.publish(draft, f"{head.taken_at:%Y-%m-%dT%H%M%S.%fZ}"), faults)
    raise LaunchError(f"The site changed under {MOST_SNAPSHOTS} snapshots in a row ({cause}). Back up again.")


def _folders(copier: Copier, snapshot: str, writer: Writer) -> Iterator[str]:
    """Files go only after the records say so. So a folder that they still name after its copy was copied whole."""
    for folders in needs.FOLDERS:
        with _seeing(snapshot):
            wanted = folders()
        for folder in wanted:
            items = copier.folder(folder)
            for item in items:
                writer.add(item)
            if not (items or folder.may_be_empty):
                yield f"{folder.key} is missing"
        if gone := set(wanted) - set(folders()):
            raise Moved(f"{gone.pop().key} was removed or changed")


def _fixed(copier: Copier, snapshot: str, writer: Writer) -> Iterator[str]:
    with _seeing(snapshot):
        for need in needs.fixed():
            if item := copier.fixed(need):
                writer.add(item)
            if not item:
                yield f"{need.key} is missing"
            elif item.size_bytes != need.size_bytes or need.sha256 not in ("", item.sha256):
                yield f"{need.key} is not what the records say it is"


def _head(snapshot: str, url: str) -> Head:
    ours = [app.label for app in apps.get_app_configs() if app.name.startswith("webapp.")]
    with _seeing(snapshot):
        applied = MigrationRecorder(connection).applied_migrations()
        return Head(
            site=_site(),
            taken_at=timezone.now(),
            release=version("vto-analyst"),
            migrations=sorted(f"{app}.{name}" for app, name in applied if app in ours),
            postgres=database.major_of(url),
            custody_hash=Entry.objects.latest("number").hash,
        )


@contextmanager
def _snapshot(url: str) -> Iterator[str]:
    with psycopg.connect(url) as holder:
        holder.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        holder.execute("SET idle_in_transaction_session_timeout = 0")
        ((name,),) = holder.execute("SELECT pg_export_snapshot()").fetchall()
        yield name


@contextmanager
def _seeing(snapshot: str) -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET TRANSACTION SNAPSHOT %s", [snapshot])
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
