from django.core.management.base import BaseCommand

from webapp.accounts.models import Link, Role, User


class Command(BaseCommand):
    help = "Print a one-time link for making the first admin. Prints nothing once there is an admin."
    requires_system_checks = []

    def handle(self, *args: object, **options: object) -> None:
        if not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
            self.stdout.write(Link.issue(Link.Purpose.SETUP, role=Role.ADMIN))
