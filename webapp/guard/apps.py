from importlib import import_module

from django.apps import AppConfig


class GuardConfig(AppConfig):
    name = "webapp.guard"

    def ready(self) -> None:
        import_module("webapp.guard.removal")
