from django.core.management.base import BaseCommand, CommandError

from tool_runtime.errors import InputError, Unavailable
from webapp.storage import choices, joining


class Command(BaseCommand):
    help = "Check that this machine has the site's store and keys. `vto serve` runs this."
    requires_system_checks: list[str] = []

    def handle(self, *args: object, **options: object) -> None:
        try:
            joining.join()
            choices.fetch()
        except (InputError, Unavailable) as error:
            raise CommandError(error) from error
