from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "webapp.datasets"

    def ready(self) -> None:
        from webapp.custody.signals import case_deleting
        from webapp.datasets.versions import on_case_deleting

        case_deleting.connect(on_case_deleting)
