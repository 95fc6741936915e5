import os
import threading
import time
from contextlib import suppress

from django.core.management.base import BaseCommand
from django.db import InterfaceError, OperationalError

from webapp.incidents.jobs import release_connection
from webapp.operations import reporting
from webapp.operations.leading import RENEW_S, Lead
from webapp.watching.models import Source
from webapp.watching.watcher import Watcher


class Command(BaseCommand):
    help = "Watch the cameras and folders until none is left, or stand by while another does. `vto serve` runs this."
    requires_system_checks: list[str] = []

    def handle(self, *args: object, **options: object) -> None:
        lead, over = Lead("watch"), threading.Event()
        while _is_wanted() and not lead.is_ours:
            time.sleep(RENEW_S)

        def end_in_time() -> None:
            while lead.is_ours and _is_wanted():
                time.sleep(RENEW_S)
            over.set()

        if lead.is_ours:
            threading.Thread(target=end_in_time, daemon=True).start()
            Watcher().run(lambda: not over.is_set())
        reporting.stop_reporting("watch")
        os._exit(0)  # threads that are inside ffmpeg or OpenVINO do not survive the interpreter's shutdown


def _is_wanted() -> bool:
    """Cameras are watched through a loss of Postgres."""
    try:
        with suppress(OperationalError, InterfaceError):
            return Source.objects.filter(is_enabled=True).exists()
        return True
    finally:
        release_connection()
