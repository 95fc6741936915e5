"""The three commands, from finding the site to what is said at the end."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection

from tool_runtime.errors import InputError
from webapp.backups import database, restoring
from webapp.backups.manifest import DATABASE, Manifest
from webapp.backups.shelf import Shelf, opened
from webapp.launcher.errors import LaunchError
from webapp.launcher.ledger import Ledger
from webapp.launcher.site_home import claim, published, refuse_half_restored, unfinished_restore, writable_home
from webapp.secret_key import given_key
from webapp.storage.keys import SECRETS
from webapp.storage.store import NOTES, is_shared

MOST_NAMED = 20
Say = Callable[[str], None]


def back_up(folder: Path, keep: int | None, say: Say) -> None:
    home, shelf = writable_home(), Shelf(folder.resolve())
    if shelf.folder.is_relative_to(home):
        raise InputError(f"{folder} lies in the site's home, and would be lost with it. Choose another folder.")
    if (home / NOTES).exists() and not is_shared():
        raise InputError("This site keeps its files in a bucket. Give the backup the site's VTO_S3_ settings.")
    with _site_database(home) as url, _django(url):
        from webapp.backups import taking

        taken = taking.back_up(shelf, url, keep)
    say(f"Backed up {_told(taken.manifest)} It copied {_size(shelf.added_bytes)}.")
    if taken.faults:
        raise LaunchError(
            _listed("The site has lost files. All else is backed up, and no backup was removed.", taken.faults)
        )


def verify(path: Path, say: Say) -> None:
    with opened(path) as (shelf, manifest):
        if faults := [f"{item.key} ({shelf.path_of(item.sha256)})" for item in restoring.damaged(shelf, manifest)]:
            mend = "Remove these contents from the folder, and the next backup copies them again."
            raise LaunchError(_listed(f"{manifest.path} is damaged. {mend}", faults))
    say(f"Verified {_told(manifest)}")


def restore(path: Path, skip_damaged: bool, say: Say) -> None:
    home = writable_home()
    with opened(path) as (shelf, manifest), claim(home, to_restore=True):
        manifest.refuse_if_newer()
        restoring.refuse_another_key(manifest)
        restoring.refuse_unless_empty(home, manifest)
        with database.started(home) as url:
            restoring.refuse_unless_ready(home, url, manifest)
            lost = [item.key for item in restoring.damaged(shelf, manifest)]
            if lost and (not skip_damaged or {DATABASE, *SECRETS} & set(lost)):
                mend = (
                    "Name an older one's manifest. With its database and keys intact, --skip-damaged restores the rest."
                )
                raise InputError(_listed(f"{manifest.path} is damaged, so nothing was restored. {mend}", lost))
            restoring.put_back(shelf, manifest, home, url, set(lost))
            with _django(url):
                faults = _reopen(manifest, len(lost))
        unfinished_restore(home).unlink()
    say(f"Restored {_told(manifest)}\nStart the site in {home} with `vto serve`.")
    if faults := [*(f"{key} was damaged, and is left out" for key in lost), *faults]:
        raise LaunchError(_listed("The site is restored, but not whole.", faults))


def _reopen(manifest: Manifest, left_out: int) -> list[str]:
    from webapp.backups import history
    from webapp.custody import audit, log

    call_command("migrate", interactive=False, verbosity=0)
    faults = audit.check(manifest.head.custody_hash).faults
    log.record(None, history.RESTORED, None, backup=manifest.path.stem, sha256=manifest.end.sha256, left_out=left_out)
    return [f"in the custody log, {fault}" for fault in faults]


@contextmanager
def _site_database(home: Path) -> Iterator[str]:
    refuse_half_restored(home)
    running = published(home).get("DATABASE_URL") if Ledger(home).running() else None
    url = running or os.environ.get("DATABASE_URL")
    has_key = given_key() or (home / "secret_key").exists()
    if not has_key or not (url or (home / "postgres" / "data").exists()):
        raise InputError(f"There is no site in {home}. Set VTO_HOME, and DATABASE_URL if it has an outside Postgres.")
    with ExitStack() as stack:
        if not url:
            stack.enter_context(claim(home))
            url = stack.enter_context(database.started(home))
        if database.is_empty(url):
            raise InputError("The database holds no site. Set DATABASE_URL as the site has it.")
        yield url


@contextmanager
def _django(url: str) -> Iterator[None]:
    os.environ.update(DATABASE_URL=url, DJANGO_SETTINGS_MODULE="webapp.settings")
    django.setup()
    try:
        yield
    finally:
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]


def _told(manifest: Manifest) -> str:
    end = manifest.end
    lost = f" The site had lost or changed {end.faults:,} more." if end.faults else ""
    return f"{manifest.path}, with the hash {end.sha256}.\nIt holds {end.files:,} files, {_size(end.size_bytes)}.{lost}"


def _size(size_bytes: int) -> str:
    return f"{size_bytes / 10**6:,.1f} MB"


def _listed(heading: str, lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_NAMED:,} more"] if len(lines) > MOST_NAMED else []
    return "\n  ".join([heading, *lines[:MOST_NAMED], *more])
