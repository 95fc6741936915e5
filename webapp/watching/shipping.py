"""With a bucket, a camera's ring lies on the watcher's machine alone. This sends out what the others need of it."""

import time
from contextlib import suppress
from pathlib import Path

from tool_runtime.home import home
from webapp.incidents.jobs import release_connection
from webapp.storage import copies
from webapp.storage.keys import key_of, path_of
from webapp.storage.store import store
from webapp.watching import excerpts


def ship_excerpts() -> None:
    """Those that this machine holds. One that cannot be sent stays held, and waits."""
    own = [excerpt for excerpt in excerpts.due() if excerpt.held.exists()]
    for excerpt in own:
        excerpts.hold(excerpt)
    for excerpt in own:
        release_connection()
        copies.publish(excerpt.held)
        if excerpt.path and (path := excerpts.in_its_folder(excerpt)):
            with suppress(FileNotFoundError, PermissionError), path.open("rb") as content:
                store().write(key_of(excerpt.held / excerpts.SHIPPED_FILE), content)
        excerpts.queue(excerpt)


def sweep_store() -> None:
    """The store is listed first, since a row comes before its files."""
    for folder in {path_of(stored.key).parent for stored in store().list("live")} - excerpts.wanted_folders():
        store().remove(key_of(folder))


class Pictures:
    def __init__(self) -> None:
        self._sent: dict[Path, int] = {}
        self._began = time.time_ns()  # an older picture may be from before another machine took over

    def ship(self) -> None:
        """Each camera's latest, if this machine has written it since the last look."""
        for path in home().glob("live/rings/*/latest.jpg"):
            with suppress(FileNotFoundError):
                written = path.stat().st_mtime_ns
                if self._sent.get(path, self._began) < written:
                    copies.upload(path)
                    self._sent[path] = written
