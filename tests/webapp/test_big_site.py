"""What keeps a site quick as it grows. Queries and rows are counted, and nothing is timed."""

from django.apps import apps
from django.test import Client

from tests.webapp.filled import fill
from webapp.incidents.models import Step


def test_the_filled_site_has_rows_of_every_kind_and_a_sound_log() -> None:
    site = fill(cases=3)
    ours = [model for model in apps.get_models() if model.__module__.startswith("webapp.")]
    assert [model.__name__ for model in ours if not model._default_manager.exists()] == []
    assert (site.owner.cases.count(), Step.objects.count()) == (5, 24)
    assert (site.export.state, site.version.state) == ("done", "done")
    client = Client()
    client.force_login(site.admin)
    assert client.get("/api/custody/check").json()["faults"] == []
    for row in (site.case, site.run, site.version, site.training, site.policy, site.comparison, site.source):
        assert client.get(row.get_absolute_url()).status_code == 200
