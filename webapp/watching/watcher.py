"""The watcher process: a watch for each source, and one thread that stores what they report."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from uuid import UUID

from django.db import InterfaceError, OperationalError

from tool_runtime.errors import InputError
from tool_runtime.live.camera import Camera
from tool_runtime.live.folder import Folder
from tool_runtime.live.orders import Wants
from tool_runtime.live.reports import Judged, Seen, Status
from tool_runtime.live.sentry import Sentry
from tool_runtime.live.watch import Post, Watch
from tool_runtime.models.lazy import Lazy
from webapp import vault
from webapp.incidents.jobs import release_connection
from webapp.storage.store import is_shared
from webapp.watching import alerts, excerpts, faults, webhooks
from webapp.watching.models import Source
from webapp.watching.reading import read
from webapp.watching.sources import checked_folder

ROUND_S = 1.0
MOST_WAITING = 2000
"""Reports that wait for Postgres to come back. Past this, watches wait too."""
logger = logging.getLogger(__name__)


class Watcher:
    def __init__(self) -> None:
        self._watches: dict[UUID, tuple[Source, Watch]] = {}
        self._inbox: deque[tuple[UUID, Seen | Judged]] = deque()
        self._room = threading.Semaphore(MOST_WAITING)
        self._news = threading.Event()
        self._readings: dict[str, dict[str, object]] = {}

    def run(self, is_wanted: Callable[[], bool]) -> None:
        threading.Thread(target=_deliver, args=[is_wanted], daemon=True).start()
        while is_wanted() or self._inbox:
            try:
                self.round()
            except (OperationalError, InterfaceError):
                logger.exception("The watcher lost Postgres. It keeps watching, and stores its alerts later")
            release_connection()
            self._news.wait(ROUND_S)
            self._news.clear()

    def round(self) -> None:
        while self._inbox:
            self._store(*self._inbox[0])
            self._inbox.popleft()
            self._room.release()
        sources = {source.pk: source for source in Source.objects.filter(is_enabled=True)}
        for key, (source, watch) in list(self._watches.items()):
            if key not in sources or sources[key].changed_at != source.changed_at:
                watch.stop()
                del self._watches[key]
        for source in sources.values():
            with suppress(Source.DoesNotExist):
                faults.report(source, self._status_of(source))
            if (reading := self._readings.get(source.question)) and reading != source.reading:
                Source.objects.filter(pk=source.pk, question=source.question).update(reading=reading)
        excerpts.queue_those_due()

    def _status_of(self, source: Source) -> Status:
        if source.pk not in self._watches:
            try:
                watch = self._watch_for(source)
            except InputError as error:
                return Status(faults={"broken": str(error)})
            watch.start()
            self._watches[source.pk] = source, watch
        return self._watches[source.pk][1].status()

    def _watch_for(self, source: Source) -> Watch:
        def understood() -> Wants:
            wants, reading = read(source.question)
            self._readings[source.question] = asdict(reading)
            return wants

        def tell(report: Seen | Judged) -> None:
            self._room.acquire()
            self._inbox.append((source.pk, report))
            self._news.set()

        wants = Lazy(understood)
        post = Post(lambda: Sentry(wants(), source.areas), source.hours, source.ring, tell)
        if not source.is_folder:
            return Camera(vault.unseal(source.sealed_address), post, source.any_certificate)
        taken = dict(source.taken.values_list("signature", "sha256"))
        folder = checked_folder(source.place) if is_shared() else Path(source.place)
        return Folder(folder, post, taken.keys(), set(taken.values()))

    def _store(self, source_id: UUID, report: Seen | Judged) -> None:
        """Only a lost database is worth waiting for. Any other fault must not stop the other sources' alerts."""
        with suppress(Source.DoesNotExist):
            source = Source.objects.get(pk=source_id)
            try:
                _store(source, report)
            except (OperationalError, InterfaceError, Source.DoesNotExist):
                raise
            except Exception:
                logger.exception("What a watch reported could not be stored")
                with alerts.holding(source):
                    faults.begin(source, "broken", "something that it saw could not be stored; see the watcher's log")


def _store(source: Source, report: Seen | Judged) -> None:
    if isinstance(report, Seen):
        alerts.sighted(source, report)
        return
    if report.fault:
        with alerts.holding(source):
            faults.unreadable(source, excerpts.name_of(report.path), report.fault)
    alerts.file_judged(source, report)


def _deliver(is_wanted: Callable[[], bool]) -> None:
    while is_wanted():
        with suppress(OperationalError, InterfaceError):
            webhooks.deliver_those_due()
        release_connection()
        time.sleep(ROUND_S / 2)
