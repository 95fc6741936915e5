from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from webapp.accounts import resets
from webapp.accounts.models import Role, User


class Command(BaseCommand):
    help = "End a person's password, sessions and API tokens, and print a one-time link for a new password."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--factors", action="store_true", help="Also remove their second factors.")

    def handle(self, *args: object, **options: Any) -> None:
        enabled = User.objects.filter(is_active=True)
        user = enabled.filter(username=options["username"]).first()
        if user is None:
            admins = ", ".join(enabled.filter(role=Role.ADMIN).values_list("username", flat=True))
            raise CommandError(f"No enabled account has that name. The admins are: {admins or 'none'}")
        if options["factors"]:
            resets.reset_factors(user, None)
        self.stdout.write(resets.reset_password(user, None))
