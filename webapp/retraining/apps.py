from django.apps import AppConfig


class RetrainingConfig(AppConfig):
    name = "webapp.retraining"

    def ready(self) -> None:
        from webapp.datasets.signals import items_withdrawn
        from webapp.retraining.forgetting import on_items_withdrawn

        items_withdrawn.connect(on_items_withdrawn)
