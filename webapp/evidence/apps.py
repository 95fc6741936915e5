from pathlib import Path

from django.apps import AppConfig

from webapp.custody.signals import case_deleting


class EvidenceConfig(AppConfig):
    name = "webapp.evidence"

    def ready(self) -> None:
        from webapp.evidence.models import exports_folder
        from webapp.incidents.models import Case

        def exports_of(case: Case, **_: object) -> list[Path]:
            return [exports_folder(case.pk)]

        case_deleting.connect(exports_of, weak=False, dispatch_uid="evidence")
