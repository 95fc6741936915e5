import time

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from webapp.operations import locks, presence

WAIT_S = 0.2


class Command(BaseCommand):
    help = "Bring the database up to this release, one machine at a time, or refuse. `vto serve` runs this."
    requires_system_checks: list[str] = []

    def handle(self, *args: object, **options: object) -> None:
        with locks.connect() as session:
            while not locks.take(session, "migrate"):
                time.sleep(WAIT_S)
            executor = MigrationExecutor(connection)
            _refuse_if_newer(executor.loader)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                if executor.loader.applied_migrations:
                    _refuse_if_in_use()
                call_command("migrate", interactive=False, stdout=self.stdout)
            call_command("join")


def _refuse_if_newer(loader: MigrationLoader) -> None:
    known = {*loader.disk_migrations, *(key for each in loader.disk_migrations.values() for key in each.replaces)}
    if unknown := sorted(
        key for key in loader.applied_migrations if key[0] in loader.migrated_apps and key not in known
    ):
        raise CommandError(
            f"The database is from a newer release than this one (it has {'.'.join(unknown[-1])}). "
            "Install that release here, or restore a backup from before the upgrade."
        )


def _refuse_if_in_use() -> None:
    if running := [each for each in presence.processes(settings.REDIS_URL) if each.state != "silent"]:
        names = ", ".join(f"{each.role} on {each.machine}" for each in running)
        raise CommandError(
            f"This release must change the database, which an older one is still using: {names}. "
            "Stop those, and start this one again."
        )
