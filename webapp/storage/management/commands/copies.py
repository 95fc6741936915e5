import logging
import threading
import time
from collections.abc import Callable

from django.core.management.base import BaseCommand

from webapp.incidents.jobs import LEASE, release_connection
from webapp.outages import outage_behind
from webapp.storage import choices, tidying
from webapp.watching import excerpts, shipping

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Do what needs this machine's own disk, when files are kept in a bucket. `vto serve` runs this."
    requires_system_checks: list[str] = []

    def handle(self, *args: object, **options: object) -> None:
        chores: dict[Callable[[], None], float] = {
            tidying.tidy: LEASE.total_seconds(),
            choices.fetch: 10,
            shipping.ship_excerpts: 1,
            shipping.Pictures().ship: 2,
            shipping.sweep_store: 60,
            excerpts.sweep: 10,
        }
        for chore, every_s in chores.items():
            threading.Thread(target=_repeat, args=[chore, every_s], daemon=True).start()
        threading.Event().wait()


def _repeat(chore: Callable[[], None], every_s: float) -> None:
    while True:
        try:
            chore()
        except Exception as error:
            outage = outage_behind(error)
            logger.warning("%s waits: %s", chore.__name__, outage or repr(error), exc_info=not outage)
        release_connection()
        time.sleep(every_s)
