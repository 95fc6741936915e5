from django.apps import AppConfig


class WatchingConfig(AppConfig):
    name = "webapp.watching"

    def ready(self) -> None:
        from webapp.custody.signals import case_deleting
        from webapp.watching.excerpts import held_for

        case_deleting.connect(held_for)
